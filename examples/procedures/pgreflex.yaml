# Keeps a reporting database's list of large invoices, through its own procedures.
sources:
  - kind: postgres
    id: billing
    host: ${DB_HOST}
    port: ${DB_PORT:-5432}
    database: billing
    user: ${DB_USER}
    password: ${DB_PASSWORD}
    tables:
      - public.invoices

queries:
  - id: billing.large-invoices
    query: |
      MATCH (i:invoices)
      WHERE i.amount > 1000
      RETURN i.id, i.amount, i.state, i.customer
    sources:
      - sourceId: billing
  - id: disputes
    query: MATCH (i:invoices) WHERE i.state = 'disputed' RETURN i.id, i.customer.name AS name
    sources:
      - sourceId: billing

reactions:
  - kind: storedproc-postgres
    id: reporting
    queries: [billing.large-invoices, disputes]
    hostname: ${DB_HOST}
    port: ${DB_PORT:-5432}
    database: reporting
    user: ${DB_USER}
    password: ${DB_PASSWORD}
    ssl: true
    commandTimeoutMs: 10000
    retryAttempts: 3
    defaultTemplate:
      added:
        template: "CALL note({{param query_id}}, {{param after}})"
      deleted:
        template: "CALL note({{param query_id}}, {{param before}})"
    routes:
      # Matches the last part of the query's id. Its deletes fall back on the default.
      large-invoices:
        added:
          template: "CALL add_invoice({{param after.id}}, {{param after.amount}}, {{param after.customer.address.city}})"
        updated:
          template: "CALL set_invoice_state({{param after.id}}, {{param after.state}})"

port: ${PORT:-8080}
