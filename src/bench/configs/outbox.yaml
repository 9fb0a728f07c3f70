port: ${BENCH_PORT}

sources:
  - { kind: postgres-outbox, id: events, dsn: "${BENCH_SOURCE}" }

reactions:
  - { kind: handler, id: count, sources: [events], handler: published }
