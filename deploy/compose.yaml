# PostgreSQL, the host running examples/shop, and a shop that trades. After `mvn package`:
#   export ADMIN_TOKEN=$(openssl rand -hex 16)
#   docker compose -f deploy/compose.yaml up --build
# The console is then at http://localhost:8080. `down --volumes` removes it all.
services:
  postgres:
    image: postgres:18
    command: [postgres, -c, wal_level=logical]
    environment:
      POSTGRES_PASSWORD: demo # No port is published.
    volumes:
      - ../examples/shop:/shop:ro
      - ./demo/databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      # Over TCP, which the image opens only after it has run the script.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, postgres]
      interval: 2s
      retries: 30

  pgreflex:
    image: pgreflex:0.1.0
    build:
      context: ..
      dockerfile: deploy/Dockerfile
      args:
        APP: ${APP:-target/quarkus-app} # In the release archive, APP=app.
    environment:
      ADMIN_TOKEN: ${ADMIN_TOKEN:?Set ADMIN_TOKEN to 16 or more characters}
      SHOP_DSN: postgres://postgres:demo@postgres/shop
      REPORTING_DSN: postgres://postgres:demo@postgres/reporting
    volumes:
      - ../examples/shop:/etc/pgreflex:ro
    ports: ["127.0.0.1:8080:8080"]
    read_only: true
    tmpfs: ["/tmp:exec"] # Kafka's codecs unpack their libraries there.
    mem_limit: 512m
    stop_grace_period: 30s
    restart: unless-stopped
    depends_on:
      postgres: { condition: service_healthy }

  demo:
    image: postgres:18
    init: true
    command: [sh, -c, "while psql -XqAt -v ON_ERROR_STOP=1 -f /demo/trade.sql; do sleep 1; done"]
    environment: { PGHOST: postgres, PGUSER: postgres, PGPASSWORD: demo, PGDATABASE: shop }
    volumes:
      - ./demo:/demo:ro
    depends_on:
      postgres: { condition: service_healthy }
