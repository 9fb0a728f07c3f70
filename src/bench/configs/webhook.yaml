port: ${BENCH_PORT}
sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }
reactions:
  - kind: http
    id: hook
    sources: [shop]
    baseUrl: ${BENCH_URL}
    signingSecret: whsec_YSBzZWNyZXQgZm9yIHRoZSBiZW5jaG1hcmsgb25seQ==
    batchSize: ${BENCH_BATCH}
    concurrency: ${BENCH_CONCURRENCY:-1}
