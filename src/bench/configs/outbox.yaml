port: ${BENCH_PORT}

sources:
  - { kind: postgres-outbox, id: events, dsn: "${BENCH_SOURCE}" }

reactions:
  - { kind: log, id: print, sources: [events] }
