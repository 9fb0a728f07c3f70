# Loads invoices.csv into a staging table, moves the paid ones on, and exits.
# A file that needs no further step needs no config either:
#   pgreflex copy invoices.csv staging.invoices --header --dsn "$DATABASE_URL"
port: 0

workflows:
  - id: load-invoices
    trigger: { uri: "timer://once?repeatCount=1" }
    steps:
      - to: "postgres://staging.invoices/copy?dsn=${DATABASE_URL}&file=invoices.csv&header=true"
      - setBody:
          query: >-
            WITH staged AS (DELETE FROM staging.invoices RETURNING *)
            INSERT INTO invoices SELECT id, client, amount FROM staged WHERE state = $1
            ON CONFLICT (id) DO NOTHING
          params: [paid]
      - to: "postgres://invoices/execute?dsn=${DATABASE_URL}"
      - log: { message: "Read ${headers.postgres.copyRows} invoices." }
