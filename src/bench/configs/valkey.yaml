port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - { kind: valkey, id: feed, sources: [shop], url: "${BENCH_URL}", stream: orders }
