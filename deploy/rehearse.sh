#!/bin/sh
# What `pgreflex train` trains on: real changes in a PostgreSQL that lives for these few seconds.
# The arguments are the launcher and the cache that it is to write.
set -eu
launcher=$1
cache=$2

fail() {
  echo "$1" >&2
  exit 1
}

for folder in /usr/lib/postgresql/*/bin /usr/pgsql-*/bin /usr/sbin; do PATH=$PATH:$folder; done
for program in initdb pg_ctl psql openssl; do
  command -v $program >/dev/null || fail "$program was not found, and the rehearsal needs it.
Install PostgreSQL's server and OpenSSL, or train on a run of your own: pgreflex train --config FILE"
done

# libpq's variables, such as PGSSLMODE, are meant for the user's own servers.
for name in $(env | sed -n 's/^\(PG[A-Z]*\)=.*/\1/p'); do unset "$name"; done
PGPASSWORD=$(openssl rand -hex 16)
export PGPASSWORD PGHOST=127.0.0.1 PGUSER=postgres PGDATABASE=postgres PGPORT=$((20000 + $$ % 10000))
work=$(mktemp -d)
cd "$work"

# PostgreSQL refuses to run as root.
server() { if [ "$(id -u)" = 0 ]; then runuser -u nobody -- "$@"; else "$@"; fi; }
quietly() { "$@" >step.log 2>&1 || fail "$(cat step.log)"; }
sql() { psql -XqAt -v ON_ERROR_STOP=1 -c "$1"; }

host=
clean_up() {
  if [ -n "$host" ]; then kill -KILL "$host" 2>/dev/null || :; fi
  server pg_ctl stop -D data -m immediate >/dev/null 2>&1 || :
  rm -rf "$work"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

echo "Rehearsing on a PostgreSQL of its own ..."
echo "$PGPASSWORD" >password
if [ "$(id -u)" = 0 ]; then chown -R nobody .; fi
quietly server initdb -D data -U postgres -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync
quietly server openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout data/server.key -out data/server.crt
settings="-h $PGHOST -k '' -c wal_level=logical -c ssl=on -c fsync=off"
for try in 1 2 3 4 5; do
  if server pg_ctl start -D data -l data/log -o "$settings -p $PGPORT" >/dev/null 2>&1; then break; fi
  [ $try -lt 5 ] || fail "$(cat data/log)"
  PGPORT=$((PGPORT + 1))
done

sql "CREATE TABLE orders (
       id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY, customer text, total numeric,
       paid boolean DEFAULT false, placed timestamptz DEFAULT now(), notes jsonb DEFAULT '{}');
     CREATE TABLE calls (customer text, spend numeric);
     CREATE PROCEDURE note(text, numeric) LANGUAGE sql AS 'INSERT INTO calls VALUES (\$1, \$2)';
     INSERT INTO orders (customer, total) VALUES ('first', 1)"
cat >pgreflex.yaml <<'YAML'
host: 127.0.0.1
port: ${PORT}
adminToken: ${PGPASSWORD}
sources:
  - { kind: postgres, id: shop, dsn: "postgres://${PGHOST}:${PGPORT}/postgres", tables: [public.orders] }
  - { kind: postgres-notify, id: alerts, channels: [alerts] }
  - { kind: cloudevents, id: back, signingSecret: "${SECRET}" }
queries:
  - id: spend
    sources: [{ sourceId: shop }]
    query: MATCH (o:orders) WHERE o.total > 0 RETURN o.customer, sum(o.total) AS spend
reactions:
  - { kind: log, id: print, sources: [shop, alerts, back] }
  - kind: http
    id: send
    queries: [spend]
    baseUrl: http://127.0.0.1:${PORT}/events/back
    format: cloudevents
    typed: true
    signingSecret: ${SECRET}
  - { kind: postgres-table, id: mirror, queries: [spend] }
  - kind: storedproc-postgres
    id: report
    queries: [spend]
    defaultTemplate:
      added: { template: "CALL note({{param after.customer}}, {{param after.spend}})" }
      updated: { template: "CALL note({{param after.customer}}, {{param after.spend}})" }
      deleted: { template: "CALL note({{param before.customer}}, 0)" }
YAML

rm -f "$cache"
PORT=$((PGPORT + 1)) SECRET=whsec_$(openssl rand -base64 32) \
  "$launcher" train --config pgreflex.yaml >host.log 2>&1 &
host=$!
rounds=0
until [ "$(sql 'SELECT count(*) FROM calls')" -ge 200 ] && grep -q '"query_id":"back"' host.log; do
  rounds=$((rounds + 1))
  { kill -0 $host 2>/dev/null && [ $rounds -lt 600 ]; } || fail "$(tail -n 20 host.log)
The rehearsal has failed."
  sql "INSERT INTO orders (customer, total) SELECT 'c' || n % 10, n FROM generate_series(1, 100) n;
       UPDATE orders SET paid = true, total = total + 1 WHERE NOT paid;
       DELETE FROM orders WHERE id % 3 = 0;
       NOTIFY alerts, '{\"round\": $rounds}'"
  sleep 0.2
done
kill -TERM $host
{ wait $host && [ -s "$cache" ]; } || fail "$(tail -n 20 host.log)
No cache was written."
host=
echo "Wrote $cache."
