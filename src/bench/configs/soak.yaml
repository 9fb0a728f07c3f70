port: ${BENCH_PORT}

sources:
  - { kind: postgres, id: shop, dsn: "${BENCH_SOURCE}", tables: [public.orders, public.customers] }

queries:
  - id: bought
    sources: [{ sourceId: shop }]
    joins:
      - id: PLACED_BY
        keys: [{ label: orders, property: customer_id }, { label: customers, property: id }]
    query: MATCH (o:orders)-[:PLACED_BY]->(c:customers) RETURN c.id, sum(o.quantity) AS items

reactions:
  - { kind: postgres-table, id: report, queries: [bought], dsn: "${BENCH_TARGET}", table: public.bought }
  - { kind: postgres-table, id: mirror, sources: [shop], dsn: "${BENCH_TARGET}", backfill: true }
  - { kind: handler, id: count, sources: [shop], handler: count }
