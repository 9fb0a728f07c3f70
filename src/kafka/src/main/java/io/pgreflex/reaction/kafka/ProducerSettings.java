package io.pgreflex.reaction.kafka;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.kafka.KafkaClientSettings;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Checks the settings of the Kafka producer, and creates one from them. */
final class ProducerSettings {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "acks", "all",
          "batch.size", "131072",
          "buffer.memory", "8388608",
          "max.block.ms", "10000",
          // A request in flight behind one that is refused would overtake it, idempotent or not.
          "max.in.flight.requests.per.connection", "1",
          "request.timeout.ms", "15000",
          "delivery.timeout.ms", "45000");
  private static final Map<String, String> RESERVED =
      Map.of(
          "key.serializer", "Use the key format.",
          "value.serializer", "Use the key format.",
          "transactional.id", "Delivery is at least once; deduplicate by the event id.");

  private ProducerSettings() {}

  static KafkaClientSettings client(String servers, Map<String, String> properties) {
    String acks = properties.getOrDefault("acks", "all").strip();
    if (acks.equals("0")) {
      throw new BadSetting(
          "acks must be all or 1: the checkpoint moves on the broker's acknowledgement.",
          "properties",
          "acks");
    }
    Map<String, String> defaults = new HashMap<>(DEFAULTS);
    defaults.put("key.serializer", ByteArraySerializer.class.getName());
    defaults.put("value.serializer", ByteArraySerializer.class.getName());
    // The producer then refuses what contradicts idempotence, unless the user has turned that off.
    String idempotent =
        properties.getOrDefault("enable.idempotence", String.valueOf(!acks.equals("1")));
    defaults.put("enable.idempotence", idempotent);
    return new KafkaClientSettings(servers, properties, defaults, RESERVED, ProducerConfig::new);
  }

  static Producer<byte[], byte[]> connect(
      KafkaClientSettings client, String reaction, int batchBytes) {
    Map<String, Object> config = client.config(reaction);
    config.put(ProducerConfig.BATCH_SIZE_CONFIG, batchBytes);
    try {
      return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    } catch (KafkaException e) {
      throw client.fault(e);
    }
  }

  static int batchBytes(KafkaClientSettings client) {
    return Integer.parseInt(
        String.valueOf(client.config("").get(ProducerConfig.BATCH_SIZE_CONFIG)).strip());
  }

  /** How often the producer has split a batch that the broker found too large. */
  static double splits(Producer<?, ?> producer) {
    return producer.metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals("batch-split-total"))
        .mapToDouble(metric -> (Double) metric.metricValue())
        .sum();
  }
}
