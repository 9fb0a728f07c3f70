adminToken: ${ADMIN_TOKEN}
logFormat: json
state: { dsn: "${SHOP_DSN}" } # for dead letters

sources:
  - { kind: kafka, id: shop-events, bootstrapServers: "${KAFKA_SERVERS}", topics: [shop-events] }

reactions:
  # With the image of your own project: { kind: handler, handler: announcer, ... }
  - { kind: log, id: work, sources: [shop-events] }
