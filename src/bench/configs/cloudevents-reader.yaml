port: 0
sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }
reactions:
  - kind: http
    id: out
    sources: [shop]
    baseUrl: http://127.0.0.1:${BENCH_PORT}/events/events
    format: cloudevents
    typed: true
    token: only-for-the-benchmark
    batchSize: 500
