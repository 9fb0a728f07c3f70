port: 0
sources:
  - { kind: postgres, id: shop, dsn: "${SOURCE}", tables: [public.items] }
  - { kind: postgres, id: stock, dsn: "${SOURCE}", tables: [public.counts] }
queries:
  - id: q
    sources: [shop, stock]
    joins: [{ id: HAS, keys: [{ label: items, property: id }, { label: counts, property: item }] }]
    query: MATCH (i:items)-[:HAS]->(c:counts) RETURN i.id AS id, i.n + c.n AS n
reactions:
  - { kind: postgres-table, id: kept, queries: [q], dsn: "${SOURCE}", table: public.sums }
  - kind: storedproc-postgres
    id: calls
    queries: [q]
    dsn: ${SOURCE}
    defaultTemplate:
      added: "CALL record('add', {{param after.id}}, {{param after.n}})"
      updated: "CALL record('set', {{param after.id}}, {{param after.n}})"
      deleted: "CALL record('del', {{param before.id}}, NULL)"
