CREATE TABLE orders (id BIGINT, customer_id INT, quantity DECIMAL(10, 2), PRIMARY KEY (id) NOT ENFORCED)
WITH (
  'connector' = 'postgres-cdc', 'decoding.plugin.name' = 'pgoutput',
  'hostname' = '127.0.0.1', 'port' = '${SOURCE_PORT}', 'database-name' = '${SOURCE}',
  'username' = 'postgres', 'password' = 'unused', 'schema-name' = 'public', 'table-name' = 'orders',
  'slot.name' = 'flink_orders', 'debezium.publication.name' = 'flink_orders',
  'debezium.database.server.name' = 'flink_orders', 'debezium.snapshot.mode' = 'never',
  'debezium.max.batch.size' = '8192', 'debezium.max.queue.size' = '32768', 'debezium.poll.interval.ms' = '5'
);

CREATE TABLE customers (id INT, region STRING, PRIMARY KEY (id) NOT ENFORCED)
WITH (
  'connector' = 'postgres-cdc', 'decoding.plugin.name' = 'pgoutput',
  'hostname' = '127.0.0.1', 'port' = '${SOURCE_PORT}', 'database-name' = '${SOURCE}',
  'username' = 'postgres', 'password' = 'unused', 'schema-name' = 'public', 'table-name' = 'customers',
  'slot.name' = 'flink_customers', 'debezium.publication.name' = 'flink_customers',
  'debezium.database.server.name' = 'flink_customers', 'debezium.snapshot.mode' = 'never',
  'debezium.max.batch.size' = '8192', 'debezium.max.queue.size' = '32768', 'debezium.poll.interval.ms' = '5'
);

CREATE TABLE bought (
  customer_id INT, region STRING, items DECIMAL(38, 2), orders BIGINT, ids BIGINT,
  PRIMARY KEY (customer_id) NOT ENFORCED
)
WITH (
  'connector' = 'jdbc', 'url' = '${TARGET}&reWriteBatchedInserts=true', 'table-name' = 'flink_bought',
  'sink.buffer-flush.max-rows' = '262144', 'sink.buffer-flush.interval' = '1s'
);

INSERT INTO bought
SELECT c.id, c.region, SUM(o.quantity), COUNT(*), SUM(${ID})
FROM orders o JOIN customers c ON o.customer_id = c.id
GROUP BY c.id, c.region;
