# The reader writes to a topic, and a consumer group of workers runs the reactions.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../../base
  - worker.yaml
configMapGenerator:
  - name: pgreflex-reader
    behavior: replace
    files: [pgreflex.yaml=reader.config.yaml]
  - name: pgreflex-worker
    files: [pgreflex.yaml=worker.config.yaml]
