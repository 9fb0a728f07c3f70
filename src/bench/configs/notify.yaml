port: ${BENCH_PORT}
sources:
  - { kind: postgres-notify, id: alerts, dsn: "${BENCH_SOURCE}", channels: [alerts] }
reactions:
  - { kind: handler, id: count, sources: [alerts], handler: notified }
