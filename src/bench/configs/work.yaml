port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", schemas: [work] }

reactions:
  - { kind: handler, id: read, sources: [shop], handler: read }
