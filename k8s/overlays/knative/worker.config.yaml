port: ${PORT}
adminToken: ${ADMIN_TOKEN}
logFormat: json
state: { dsn: "${SHOP_DSN}" } # for dead letters

sources:
  - { kind: cloudevents, id: shop-events, signingSecret: "${EVENT_SECRET}" }

reactions:
  # With the image of your own project: { kind: handler, handler: announcer, ... }
  - { kind: log, id: work, sources: [shop-events] }
