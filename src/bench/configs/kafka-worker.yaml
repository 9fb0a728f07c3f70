port: ${BENCH_PORT}
sources:
  - { kind: kafka, id: events, bootstrapServers: "${BENCH_BROKER}", topics: [pgreflex] }
reactions:
  - { kind: handler, id: count, sources: [events], handler: count }
