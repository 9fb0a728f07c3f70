# Keeps a cache of messages in Valkey or Redis fresh, whoever writes to t_msg.
#   psql "$DATABASE_URL" -c "INSERT INTO t_msg VALUES (101, 1, 'Hello')"
#   redis-cli GET msg:101
port: ${PORT:-8080}

sources:
  - kind: postgres-notify
    id: changes
    dsn: ${DATABASE_URL}
    channels: [msg_new]

reactions:
  - kind: valkey
    id: cache
    sources: [changes]
    url: ${VALKEY_URL:-redis://localhost:6379}
    prefix: "msg:"
    key: "{{after.msg_id}}"
    dsn: ${DATABASE_URL}
    # A notification carries only the key, so the record is read back.
    query: SELECT record FROM msg_record WHERE msg_id = {{param after.msg_id}}
    # After a gap every msg: key is deleted, and the newest records are put back.
    refill: SELECT msg_id, record FROM msg_record ORDER BY msg_id DESC LIMIT 10000
