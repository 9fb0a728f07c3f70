port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

reactions:
  - kind: storedproc-postgres
    id: upsert
    sources: [shop]
    dsn: ${BENCH_TARGET}
    concurrency: ${BENCH_CONCURRENCY:-1}
    routes:
      shop.orders:
        added:
          template: >-
            CALL upsert_order({{param after.id}}, {{param after.customer_id}}, {{param after.quantity}},
            {{param after.status}}, {{param after.note}}, {{param after.placed_at}}, {{param after.paid}},
            {{param after.token}})
