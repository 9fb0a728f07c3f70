port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - kind: script
    id: count
    sources: [shop]
    script: count.mjs
    runtime: node
    env: { BENCH_ROWS: "${BENCH_ROWS}" }
