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
      RETURN c.id AS customer_id, c.region AS region, sum(o.quantity) AS items, count(*) AS orders, sum(o.id) AS ids

reactions:
  - { kind: postgres-table, id: report, queries: [bought], dsn: "${BENCH_TARGET}", table: public.bought }
