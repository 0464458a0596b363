servers: [memcached-0.memcached, memcached-1.memcached]
kafka:
  brokers: ["kafka:9092"]
secrets:
  adminTokens: {name: keyjournal-tokens, key: admin}
