# The reader moves on once the Broker has accepted an event, so the Broker must be a durable one.
apiVersion: eventing.knative.dev/v1
kind: Broker
metadata:
  name: pgreflex
  annotations:
    eventing.knative.dev/broker.class: Kafka
spec:
  config: { apiVersion: v1, kind: ConfigMap, namespace: knative-eventing, name: kafka-broker-config }
---
apiVersion: eventing.knative.dev/v1
kind: Trigger
metadata:
  name: pgreflex-worker
  annotations:
    kafka.eventing.knative.dev/delivery.order: ordered
spec:
  broker: pgreflex
  subscriber:
    ref: { apiVersion: serving.knative.dev/v1, kind: Service, name: pgreflex-worker }
    uri: /events/shop-events
  # Over half an hour of retries. Without a dead letter sink, Knative would then drop the event.
  delivery:
    retry: 12
    backoffPolicy: exponential
    backoffDelay: PT0.5S
    deadLetterSink:
      ref: { apiVersion: eventing.knative.dev/v1alpha1, kind: KafkaSink, name: pgreflex-undelivered }
---
apiVersion: eventing.knative.dev/v1alpha1
kind: KafkaSink
metadata:
  name: pgreflex-undelivered
spec:
  topic: pgreflex-undelivered
  numPartitions: 1
  replicationFactor: 3
  bootstrapServers: ["kafka.kafka:9092"] # as in kafka-broker-config
