port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", schemas: [work] }

reactions:
  - { kind: postgres-table, id: mirror, sources: [shop], dsn: "${BENCH_TARGET}" }
