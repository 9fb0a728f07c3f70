port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - { kind: postgres-table, id: mirror, sources: [shop], dsn: "${BENCH_TARGET}", table: public.orders }
