# The reader stays on and sends CloudEvents to a Broker. The workers scale to zero.
# The first time, start the reader only once the Trigger is ready: see docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - worker.yaml
  - broker.yaml
configurations:
  - references.yaml
configMapGenerator:
  - name: pgreflex-reader
    behavior: replace
    files: [pgreflex.yaml=reader.config.yaml]
  - name: pgreflex-worker
    files: [pgreflex.yaml=worker.config.yaml]
