# Keeps the serious alerts, and passes them on to another channel.
#   psql "$DATABASE_URL" -c "NOTIFY alerts, '{\"host\": \"db1\", \"level\": 4}'"
port: 0

workflows:
  - id: keep-alerts
    trigger: { uri: "postgres://?dsn=${DATABASE_URL}&channel=alerts" }
    steps:
      - log: { message: "Got ${body} on ${headers.HelixPgChannel}" }
      - filter: "${body.level} >= 3"
      - to: "postgres://incidents/insert?dsn=${DATABASE_URL}"
      - setBody: "${body.host} needs attention"
      - to: "postgres://pager/notify?dsn=${DATABASE_URL}"
