# What `pgreflex demo` runs: examples/shop, with more to see in the console.
port: ${PORT}
adminToken: ${ADMIN_TOKEN}
secretKey: ${SECRET_KEY}
logLevel: warn

sources:
  - { kind: postgres, id: shop, dsn: "${SHOP_DSN}", tables: [public.orders] }

queries:
  - id: big-orders
    sources: [{ sourceId: shop }]
    query: MATCH (o:orders) WHERE o.total > 500 RETURN o.id, o.customer, o.total, o.status
  - id: spend
    sources: [{ sourceId: shop }]
    query: MATCH (o:orders) RETURN o.customer, count(o) AS orders, sum(o.total) AS spend

reactions:
  - kind: storedproc-postgres
    id: report
    queries: [big-orders]
    dsn: ${REPORTING_DSN}
    defaultTemplate:
      added:
        template: CALL add_order({{param after.id}}, {{param after.customer}}, {{param after.total}}, {{param after.status}})
      updated:
        template: CALL change_order({{param after.id}}, {{param after.customer}}, {{param after.total}}, {{param after.status}})
      deleted:
        template: CALL remove_order({{param before.id}})

  - { kind: postgres-table, id: leaderboard, queries: [spend], dsn: "${REPORTING_DSN}" }

  - kind: storedproc-postgres
    id: invoicing
    sources: [shop]
    dsn: ${REPORTING_DSN}
    defaultTemplate:
      added:
        template: INSERT INTO invoices VALUES ({{param after.id}}, {{param after.total}})
