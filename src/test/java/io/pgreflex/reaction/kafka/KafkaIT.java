package io.pgreflex.reaction.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Bodies;
import io.pgreflex.testkit.Broker;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Rig;
import java.util.Map;
import org.junit.jupiter.api.Test;

class KafkaIT {
  @Test
  void thePackagedHostWritesToKafkaAndLogsNothingOfItsClient() {
    Broker broker = Broker.shared();
    String topic = broker.newTopic();
    String reaction =
        "reactions: [{kind: kafka, id: it, sources: [shop], bootstrapServers: '%s', topic: %s, format: debezium}]";
    try (Rig rig = Rig.withItems();
        HostProcess host =
            HostProcess.run(
                Rig.SHOP + reaction.formatted(broker.address(), topic),
                Map.of("SOURCE", rig.source.dsn()))) {
      host.awaitReady();
      rig.source.sql("INSERT INTO items VALUES (1)", "DELETE FROM items");

      Eventually.holds(
          () ->
              assertThat(broker.values(topic))
                  .map(value -> value == null ? "tombstone" : Bodies.json(value).get("op").asText())
                  .containsExactly("c", "d", "tombstone"));
      assertThat(host.terminate().output()).doesNotContain("ProducerConfig", "SLF4J", "ERROR");
    }
  }
}
