# Keeps the application's cache of messages fresh, whoever writes to t_msg. See docs/valkey.md.
port: ${PORT:-8080}

sources:
  - kind: postgres-notify
    id: changes
    dsn: ${APP_DSN}
    channels: [msg_new]

reactions:
  - kind: valkey
    id: cache
    sources: [changes]
    url: ${VALKEY_URL:-redis://localhost:6379}
    prefix: "msg:"
    key: "{{after.msg_id}}"
    dsn: ${APP_DSN}
    # A notification carries only the key, so the record is read back.
    query: SELECT record FROM msg_record WHERE msg_id = {{param after.msg_id}}
    # After a gap every msg: key is deleted, and the newest records are put back.
    refill: SELECT msg_id, record FROM msg_record ORDER BY msg_id DESC LIMIT 10000
