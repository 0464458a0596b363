# Turns on every object of the chart.
pool: shop
servers: [memcached-0.memcached, memcached-1.memcached]
kafka:
  brokers: ["kafka:9092"]
guard:
  match: ["session:*"]
schedules:
  zone: Europe/Berlin
config:
  writers: journaled
  kafka: {retention: 3d}
  schedules: {exclude: ["tmp:*"]}
secrets:
  adminTokens: {name: keyjournal-tokens, key: admin}
  appTokens: {name: keyjournal-tokens, key: app}
  readTokens: {name: keyjournal-tokens, key: read}
  store: {name: keyjournal-databases, key: store}
  vault: {name: keyjournal-databases, key: vault}
  kafkaClient: {name: keyjournal-kafka, key: client.properties}
tls:
  secretName: keyjournal-tls
image:
  pullSecrets: [registry]
index:
  replicas: 3
  volume: {storageClass: fast}
sink:
  replicas: 2
proxy:
  enabled: true
  kafkaClient: {name: keyjournal-kafka, key: proxy.properties}
pods:
  labels: {team: shop}
  annotations: {owner: shop}
  env:
    - {name: KEYJOURNAL_RECONCILE_EVERY, value: 30m}
  nodeSelector: {kubernetes.io/os: linux}
  priorityClassName: important
restore:
  run: monday
  match: ["Shop.*", "$(cart)*"]
  exclude: [Shop.2]
  acceptGaps: true
serviceMonitor:
  enabled: true
prometheusRule:
  enabled: true
