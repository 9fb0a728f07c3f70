# Tells Kustomize where a Knative Service names its ConfigMap.
nameReference:
  - kind: ConfigMap
    version: v1
    fieldSpecs:
      - group: serving.knative.dev
        kind: Service
        path: spec/template/spec/volumes/configMap/name
