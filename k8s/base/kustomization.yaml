# One active reader and one standby. docs/deployment.md says how to make the Secret that they need.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - reader.yaml
configMapGenerator:
  # The name gets a hash of the file, so an edit rolls the pods.
  - name: pgreflex-reader
    files: [pgreflex.yaml=reader.config.yaml]
