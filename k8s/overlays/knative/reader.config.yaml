adminToken: ${ADMIN_TOKEN}
logFormat: json

sources:
  - { kind: postgres, id: shop, dsn: "${SHOP_DSN}", tables: [public.orders] }

reactions:
  - kind: http
    id: to-broker
    sources: [shop]
    baseUrl: http://kafka-broker-ingress.knative-eventing.svc.cluster.local/${NAMESPACE}/pgreflex
    format: cloudevents
    typed: true
    signingSecret: ${EVENT_SECRET}
