port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders, public.customers] }

queries:
  - id: bought
    sources: [{ sourceId: shop }]
    joins:
      - id: PLACED_BY
        keys: [{ label: orders, property: customer_id }, { label: customers, property: id }]
    query: |
      MATCH (o:orders)-[:PLACED_BY]->(c:customers)
      RETURN c.id, c.region, sum(o.quantity) AS items, sum(o.id * o.quantity) AS checksum

reactions:
  - { kind: handler, id: sums, queries: [bought], handler: sums }
