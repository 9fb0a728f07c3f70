port: ${BENCH_PORT}
sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }
reactions:
  - { kind: kafka, id: topic, sources: [shop], bootstrapServers: "${BENCH_BROKER}", topic: pgreflex, typed: true }
