adminToken: ${ADMIN_TOKEN}
logFormat: json

sources:
  - { kind: postgres, id: shop, dsn: "${SHOP_DSN}", tables: [public.orders] }

reactions:
  - kind: kafka
    id: to-workers
    sources: [shop]
    bootstrapServers: ${KAFKA_SERVERS}
    topic: shop-events
    typed: true
