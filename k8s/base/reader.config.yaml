adminToken: ${ADMIN_TOKEN}
logFormat: json

sources:
  - { kind: postgres, id: shop, dsn: "${SHOP_DSN}", tables: [public.orders] }

reactions:
  - { kind: log, id: show, sources: [shop] }
