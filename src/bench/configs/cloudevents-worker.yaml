port: ${BENCH_PORT}
sources:
  - { kind: cloudevents, id: events, token: only-for-the-benchmark }
reactions:
  - { kind: handler, id: count, sources: [events], handler: count }
