port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - { kind: handler, id: count, sources: [shop], handler: count, backfill: true }
