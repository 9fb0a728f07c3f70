port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - { kind: channel, id: orders, sources: [shop], channel: orders }
