package io.pgreflex.reaction.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestHost;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class KafkaFaultsTest {
  private static final String CONFIG =
      TestHost.SHOP
          + """
          reactions:
          - {kind: kafka, id: it, sources: [shop], bootstrapServers: '%s', topic: %s, properties:
             {max.block.ms: 1000, request.timeout.ms: 1000, delivery.timeout.ms: 1500}}
          """;

  @Test
  @Tag("long")
  void aBrokerThatHoldsLosesAnAnswerOrIsDownLosesNoEventAndParksNone() throws IOException {
    try (BrokerRelay relay = new BrokerRelay();
        TestBroker broker = new TestBroker(relay.port());
        TestHost rig = TestHost.withItems()) {
      relay.relayTo(broker.port());
      String topic = broker.newTopic();
      rig.start(CONFIG.formatted(broker.address(), topic))
          .source
          .sql("INSERT INTO items VALUES (1)");
      rig.awaitConfirmed();

      relay.hold();
      rig.source.sql("INSERT INTO items VALUES (2)", "INSERT INTO items VALUES (3)");
      rig.awaitUnready("Kafka at " + broker.address());
      relay.releaseLosingAnAnswer();
      rig.awaitReady();

      broker.close();
      rig.source.sql("INSERT INTO items VALUES (4)");
      rig.awaitUnready("Kafka at ").stop();
      broker.start();
      rig.launch(CONFIG.formatted(broker.address(), topic));

      Eventually.holds(
          () ->
              assertThat(broker.values(topic).stream().map(SentBodies::id).distinct())
                  .containsExactly(1, 2, 3, 4));
      assertThat(new Admin(rig.config()).letters(List.of(), null, null).list(1)).isEmpty();
    }
  }
}
