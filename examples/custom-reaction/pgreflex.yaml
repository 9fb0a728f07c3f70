# Adds the kind of reaction "pager". It needs a Maven project around it:
#   pgreflex init --host ~/pager && cp -r . ~/pager && cd ~/pager
#   PAGER_URL=http://localhost:9000/alerts PAGER_KEY=abc ./pgreflex run
#   psql "$DATABASE_URL" -c "INSERT INTO incidents (title) VALUES ('Disk full')"
port: ${PORT:-8080}

sources:
  - { kind: postgres, id: app, dsn: "${DATABASE_URL}", tables: [incidents], operations: [insert] }

reactions:
  - { kind: pager, id: on-call, sources: [app], endpoint: "${PAGER_URL}", routing: "${PAGER_KEY}", urgency: high }
