port: ${BENCH_PORT}

trigger: { uri: "csv://${BENCH_FILE}?stream=true&batch=50000" }
steps:
  - to: "postgres://loaded/copy?dsn=${BENCH_SOURCE}"
