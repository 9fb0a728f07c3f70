port: ${BENCH_PORT}

sources:
  - { kind: postgres-poll, id: orders, dsn: "${BENCH_SOURCE}", table: public.orders, pollSince: id }

reactions:
  - { kind: handler, id: count, sources: [orders], handler: polled }
