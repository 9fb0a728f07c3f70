port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - { kind: log, id: print, sources: [shop] }
