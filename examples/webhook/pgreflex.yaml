# Tells a webhook of each order, and a chat channel of each large one. Create the table with shop.sql, then:
#   SHOP_DSN=postgres://... WEBHOOK_URL=https://... WEBHOOK_SECRET=whsec_... pgreflex run
port: ${PORT:-8080}

sources:
  - { kind: postgres, id: shop, dsn: "${SHOP_DSN}", tables: [public.orders] }

queries:
  - id: large-orders
    sources: [{ sourceId: shop }]
    query: MATCH (o:orders) WHERE o.total >= 1000 RETURN o.id, o.customer, o.total

reactions:
  - kind: http
    id: orders
    sources: [shop]
    baseUrl: ${WEBHOOK_URL}/orders
    signingSecret: ${WEBHOOK_SECRET}
    concurrency: 4

  - kind: http
    id: chat
    queries: [large-orders]
    baseUrl: ${WEBHOOK_URL}
    routes:
      large-orders:
        added:
          url: /chat/{{after.id}}
          body: '{"text": "{{after.customer}} has ordered for {{after.total}}"}'
