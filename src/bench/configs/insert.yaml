port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - kind: workflow
    id: insert
    sources: [shop]
    steps:
      - to: "postgres://orders/insert?dsn=${BENCH_TARGET}"
