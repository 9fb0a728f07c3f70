# Keeps the serious alerts, and passes them on to another channel.
#   psql "$PG_DSN" -f schema.sql && pgreflex run
#   psql "$PG_DSN" -c "NOTIFY alerts, '{\"host\": \"db1\", \"level\": 4}'"
port: 0

workflows:
  - id: keep-alerts
    trigger: { uri: "postgres://?dsn=${PG_DSN}&channel=alerts" }
    steps:
      - log: { message: "Got ${body} on ${headers.HelixPgChannel}" }
      - filter: "${body.level} >= 3"
      - to: "postgres://incidents/insert?dsn=${PG_DSN}"
      - setBody: "${body.host} needs attention"
      - to: "postgres://pager/notify?dsn=${PG_DSN}"
