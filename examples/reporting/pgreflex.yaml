# Keeps the table reports.spend equal to a join of orders and customers. It is created if it is missing.
#   psql "$DATABASE_URL" -c "INSERT INTO orders (customer_id, total) VALUES (2, 75)"
#   psql "$DATABASE_URL" -c "TABLE reports.spend"
port: ${PORT:-8080}

sources:
  - { kind: postgres, id: shop, dsn: "${DATABASE_URL}", tables: [customers, orders] }

queries:
  - id: spend
    sources: [shop]
    query: |
      MATCH (o:orders), (c:customers)
      WHERE o.customer_id = c.id
      RETURN c.id, c.name, count(*) AS orders, sum(o.total) AS spend

reactions:
  - kind: postgres-table
    id: report
    queries: [spend]
    dsn: ${REPORTING_URL:-${DATABASE_URL}}
    table: reports.spend
