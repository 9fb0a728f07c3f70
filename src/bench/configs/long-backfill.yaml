port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - { kind: handler, id: latency, sources: [shop], handler: latency }
  - kind: storedproc-postgres
    id: slow
    sources: [shop]
    backfill: ${BENCH_BACKFILL}
    dsn: ${BENCH_TARGET}
    defaultTemplate:
      added: CALL take_slowly({{param after.id}})
