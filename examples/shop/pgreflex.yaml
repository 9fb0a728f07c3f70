# Keeps reporting.big_orders equal to the shop's orders over 500.
#   psql "$SHOP_DSN" -f shop.sql; psql "$REPORTING_DSN" -f reporting.sql
port: ${PORT:-8080}
adminToken: ${ADMIN_TOKEN:-}

sources:
  - kind: postgres
    id: shop
    dsn: ${SHOP_DSN}
    tables: [public.orders]

queries:
  - id: big-orders
    sources: [shop]
    query: |
      MATCH (o:orders)
      WHERE o.total > 500
      RETURN o.id, o.customer, o.total, o.status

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
