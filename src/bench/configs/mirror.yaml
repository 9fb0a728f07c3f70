port: ${BENCH_PORT}
adminToken: only-for-the-benchmark

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - { kind: postgres-table, id: mirror, sources: [shop], dsn: "${BENCH_TARGET}", table: public.orders }
