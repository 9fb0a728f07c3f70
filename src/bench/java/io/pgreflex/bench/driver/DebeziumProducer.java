package io.pgreflex.bench.driver;

import io.debezium.engine.DebeziumEngine;
import io.debezium.engine.format.JsonByteArray;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Debezium's JSON, without schemas, into a producer that has pgreflex's settings. */
final class DebeziumProducer {
  private DebeziumProducer() {}

  static void run(Properties settings, String broker) {
    settings.setProperty("converter.schemas.enable", "false");
    Map<String, Object> same =
        Map.of(
            "bootstrap.servers",
            broker,
            "acks",
            "all",
            "batch.size",
            131_072,
            "buffer.memory",
            8_388_608);
    try (var producer =
        new KafkaProducer<>(same, new ByteArraySerializer(), new ByteArraySerializer())) {
      DebeziumEngine.create(JsonByteArray.class)
          .using(settings)
          .notifying(
              (records, committer) -> {
                if (!records.isEmpty()) {
                  for (var each : records) {
                    var unused =
                        producer.send(new ProducerRecord<>("debezium", each.key(), each.value()));
                  }
                  producer.flush();
                  committer.markProcessed(records.get(records.size() - 1));
                  committer.markBatchFinished();
                }
              })
          .build()
          .run();
    }
  }
}
