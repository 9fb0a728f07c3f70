apiVersion: serving.knative.dev/v1
kind: Service
metadata:
  name: pgreflex-worker
  labels:
    networking.knative.dev/visibility: cluster-local
spec:
  template:
    metadata:
      annotations:
        autoscaling.knative.dev/min-scale: "0"
        autoscaling.knative.dev/max-scale: "10"
    spec:
      containerConcurrency: 64
      timeoutSeconds: 120
      automountServiceAccountToken: false
      enableServiceLinks: false
      containers:
        - name: pgreflex
          image: pgreflex:0.1.0
          ports:
            - containerPort: 8080
          envFrom:
            - secretRef: { name: pgreflex }
          # A whole core, since an event waits for the start.
          resources:
            requests: { cpu: "1", memory: 512Mi }
            limits: { memory: 512Mi }
          livenessProbe:
            httpGet: { path: /q/health/live }
            initialDelaySeconds: 10
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /q/health/ready }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
            runAsNonRoot: true
            seccompProfile: { type: RuntimeDefault }
          volumeMounts:
            - { name: config, mountPath: /etc/pgreflex, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: config, configMap: { name: pgreflex-worker } }
        - { name: tmp, emptyDir: { sizeLimit: 128Mi } }
