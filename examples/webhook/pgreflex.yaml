# Sends each new order to a webhook, signed, and tells a chat channel of each large one.
#   export WEBHOOK_URL=https://... WEBHOOK_SECRET=whsec_$(openssl rand -base64 32)
#   psql "$DATABASE_URL" -c "INSERT INTO orders (customer, total) VALUES ('Ada', 1200)"
port: ${PORT:-8080}

sources:
  - { kind: postgres, id: shop, dsn: "${DATABASE_URL}", tables: [orders] }

queries:
  - id: large-orders
    sources: [shop]
    query: MATCH (o:orders) WHERE o.total >= 1000 RETURN o.id, o.customer, o.total

reactions:
  - kind: http
    id: orders
    sources: [shop]
    baseUrl: ${WEBHOOK_URL}
    signingSecret: ${WEBHOOK_SECRET}
    concurrency: 4
    # Only the kinds of change that are named here are sent.
    defaultTemplate:
      added: { url: /orders }

  - kind: http
    id: chat
    queries: [large-orders]
    baseUrl: ${WEBHOOK_URL}
    defaultTemplate:
      added:
        url: /chat/{{after.id}}
        body: '{"text": "{{after.customer}} has ordered for {{after.total}}"}'
