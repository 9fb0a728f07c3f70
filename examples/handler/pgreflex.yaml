# Calls a Java class for each new user. It needs a Maven project around it:
#   pgreflex init --host ~/welcome && cp -r . ~/welcome && cd ~/welcome && pgreflex dev
#   psql "$DATABASE_URL" -c "INSERT INTO users (full_name, email) VALUES ('Ada', 'ada@example.com')"
# Then edit Welcome.java, save it, and insert another.
port: ${PORT:-8080}

sources:
  - { kind: postgres, id: app, dsn: "${DATABASE_URL}", tables: [users], operations: [insert] }

reactions:
  - { kind: handler, id: welcome, sources: [app], handler: welcome }
