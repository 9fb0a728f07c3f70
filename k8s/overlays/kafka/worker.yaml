apiVersion: apps/v1
kind: Deployment
metadata:
  name: pgreflex-worker
spec:
  # Workers beyond the topic's number of partitions stay idle.
  replicas: 3
  selector:
    matchLabels: { app.kubernetes.io/name: pgreflex-worker }
  template:
    metadata:
      labels: { app.kubernetes.io/name: pgreflex-worker }
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/path: /q/metrics
        prometheus.io/port: "8080"
    spec:
      terminationGracePeriodSeconds: 45
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: pgreflex
          image: pgreflex:0.1.0
          ports:
            - { name: http, containerPort: 8080 }
          envFrom:
            - secretRef: { name: pgreflex }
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
          readinessProbe:
            httpGet: { path: /q/health/ready, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/pgreflex, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: config, configMap: { name: pgreflex-worker } }
        - { name: tmp, emptyDir: { sizeLimit: 128Mi } }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: pgreflex-worker
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: { app.kubernetes.io/name: pgreflex-worker }
