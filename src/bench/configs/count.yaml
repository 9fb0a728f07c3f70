port: ${BENCH_PORT}
adminToken: only-for-the-benchmark

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - { kind: handler, id: count, sources: [shop], handler: count }
