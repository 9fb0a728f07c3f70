apiVersion: apps/v1
kind: Deployment
metadata:
  name: pgreflex-reader
  labels: { app.kubernetes.io/name: pgreflex-reader }
spec:
  # A slot has one reader. The second pod stands by, and takes over when the first goes.
  replicas: 2
  # A new pod must have reached the database, and stayed up, before an old one is stopped.
  minReadySeconds: 10
  strategy:
    rollingUpdate: { maxSurge: 1, maxUnavailable: 0 }
  selector:
    matchLabels: { app.kubernetes.io/name: pgreflex-reader }
  template:
    metadata:
      labels: { app.kubernetes.io/name: pgreflex-reader }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/path: /q/metrics
        prometheus.io/port: "8080"
    spec:
      terminationGracePeriodSeconds: 30
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: pgreflex-reader }
      containers:
        - name: pgreflex
          image: pgreflex:0.1.0
          ports:
            - { name: http, containerPort: 8080 }
          envFrom:
            - secretRef: { name: pgreflex }
          env:
            - name: NAMESPACE
              valueFrom: { fieldRef: { fieldPath: metadata.namespace } }
          # The heap may take 55% of the limit. Queries keep on disk what does not fit.
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 512Mi }
          startupProbe:
            httpGet: { path: /q/health/live, port: http }
            periodSeconds: 1
            failureThreshold: 60
          livenessProbe:
            httpGet: { path: /q/health/live, port: http }
            timeoutSeconds: 5
            failureThreshold: 6
          # Not /q/health/ready, which a standby fails: a new pod would wait for the old one's
          # slot, and the old one for the new pod's readiness.
          readinessProbe:
            httpGet: { path: /q/health/group/connected, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/pgreflex, readOnly: true }
            - { name: tmp, mountPath: /tmp }
            - { name: cache, mountPath: /var/cache/pgreflex }
      volumes:
        - { name: config, configMap: { name: pgreflex-reader } }
        - { name: tmp, emptyDir: { sizeLimit: 128Mi } }
        # The queries' state beyond their memory. It outlasts a container, and a new pod rebuilds it.
        - { name: cache, emptyDir: {} }
---
apiVersion: v1
kind: Service
metadata:
  name: pgreflex-reader
spec:
  selector: { app.kubernetes.io/name: pgreflex-reader }
  ports:
    - { name: http, port: 8080, targetPort: http }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pgreflex-reader
spec:
  maxUnavailable: 1
  # While PostgreSQL is down no pod is ready, and that must not hold up the drain of a node.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: pgreflex-reader }
