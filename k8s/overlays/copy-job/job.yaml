apiVersion: batch/v1
kind: Job
metadata:
  name: pgreflex-copy
spec:
  backoffLimit: 4
  ttlSecondsAfterFinished: 86400
  podFailurePolicy:
    rules:
      # A wrong call does not get better.
      - { action: FailJob, onExitCodes: { operator: In, values: [2] } }
  template:
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: pgreflex
          image: pgreflex:0.1.0
          # The id commits with the rows, so a pod that is run again loads nothing twice.
          args: [copy, /data/invoices.csv, staging.invoices, --header, --id, invoices-1]
          envFrom:
            - secretRef: { name: pgreflex-copy } # PGHOST, PGDATABASE, PGUSER and PGPASSWORD
          resources:
            requests: { cpu: 250m, memory: 512Mi }
            limits: { memory: 512Mi }
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data, readOnly: true }
            - { name: tmp, mountPath: /tmp }
      volumes:
        - { name: data, persistentVolumeClaim: { claimName: pgreflex-data, readOnly: true } }
        - { name: tmp, emptyDir: { sizeLimit: 128Mi } }
