id: upgrade
port: 0
adminToken: only-for-the-upgrade-test
secretKey: only-for-the-upgrade-test-0123456789
sources:
  - { kind: postgres, id: shop, dsn: "${SHOP}", tables: [public.customers, public.orders] }
  - { kind: postgres-outbox, id: outbox, dsn: "${SHOP}" }
queries:
  - id: spend
    sources: [shop]
    joins:
      - id: PLACED_BY
        keys: [{ label: orders, property: customer }, { label: customers, property: id }]
    query: MATCH (o:orders)-[:PLACED_BY]->(c:customers) RETURN c.name AS name, sum(o.total) AS total
  - id: overdue
    sources: [shop]
    query: "MATCH (o:orders) WHERE drasi.trueFor(o.status = 'unpaid', duration({days: o.days})) RETURN o.id AS id"
reactions:
  - { kind: postgres-table, id: kept, queries: [spend], dsn: "${PGREFLEX_SHARED_REPORT}", table: public.spend }
  - { kind: postgres-table, id: mirror, sources: [shop], dsn: "${PGREFLEX_SHARED_REPORT}", schema: mirror }
  - kind: storedproc-postgres
    id: alerts
    queries: [overdue]
    dsn: ${PGREFLEX_SHARED_REPORT}
    defaultTemplate: { added: "CALL record('alerts', {{param after.id}}, 0)" }
  - kind: storedproc-postgres
    id: picky
    sources: [shop]
    dsn: ${PGREFLEX_SHARED_REPORT}
    retryAttempts: 0
    routes:
      shop.orders:
        added: "CALL record('picky', {{param after.id}}, {{param after.total}})"
        updated: "CALL record('picky', {{param after.id}}, {{param after.total}})"
  - kind: storedproc-postgres
    id: paused
    sources: [shop]
    dsn: ${PGREFLEX_SHARED_REPORT}
    routes: { shop.orders: { added: "CALL record('paused', {{param after.id}}, {{param after.total}})" } }
  - kind: storedproc-postgres
    id: torn
    sources: [shop]
    dsn: ${PGREFLEX_SHARED_REPORT}
    routes: { shop.orders: { added: "CALL record('torn', {{param after.id}}, {{param after.total}})" } }
  - kind: storedproc-postgres
    id: sent
    sources: [outbox]
    dsn: ${PGREFLEX_SHARED_REPORT}
    defaultTemplate: { added: "CALL record('sent', {{param after.new.id}}, {{param after.new.total}})" }
