port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders] }

queries:
  - id: few
    sources: [{ sourceId: shop }]
    query: |
      MATCH (o:orders) WHERE o.id = 1 OR o.id % 1000 = 0
      RETURN o.id, o.customer_id, o.quantity, o.status

reactions:
  - kind: storedproc-postgres
    id: few-orders
    queries: [few]
    dsn: ${BENCH_TARGET}
    defaultTemplate:
      added:
        template: >-
          CALL upsert_order({{param after.id}}, {{param after.customer_id}}, {{param after.quantity}},
          {{param after.status}}, NULL, NULL, NULL, NULL)
