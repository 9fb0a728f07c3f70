package io.pgreflex.reaction.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestHost;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class KafkaRefusalsTest {
  private static final String CONFIG =
      TestHost.SHOP
          + """
          reactions:
          - {kind: kafka, id: it, sources: [shop], bootstrapServers: '%s', topic: %s, retryAttempts: 0,
             properties: {interceptor.classes: '%s'}}
          """;

  private final TestBroker broker = TestBroker.shared();

  /** pgreflex gives each record a key and the present time, so only this can spoil them. */
  public static final class Spoiler implements ProducerInterceptor<byte[], byte[]> {
    @Override
    public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
      String value = new String(record.value(), UTF_8);
      return new ProducerRecord<>(
          record.topic(),
          null,
          value.contains("too old") ? 1L : null,
          value.contains("no key") ? null : record.key(),
          record.value(),
          record.headers());
    }

    @Override
    public void onAcknowledgement(RecordMetadata metadata, Exception exception) {}

    @Override
    public void configure(Map<String, ?> settings) {}

    @Override
    public void close() {}
  }

  @Test
  void aRefusedRecordIsParkedAndTheOthersArriveOnceAndInOrder() {
    String topic = strictTopic(200_000);
    try (TestHost rig = start(topic)) {
      rig.source.sql(
          """
          INSERT INTO items SELECT i, 0, CASE i WHEN 2 THEN 'no key' WHEN 700 THEN 'too old'
            WHEN 1400 THEN repeat('x', 300000) END FROM generate_series(1, 2000) i""");
      awaitAllBut(topic, 2000, 2, 700, 1400);
      assertThat(new Admin(rig.config()).letters(List.of(), null, null).list(9).toString())
          .contains("without key", "imestamp", "larger than");
    }
  }

  @Test
  void aTopicThatTakesLessThanABatchGetsAllThatFits() {
    String topic = strictTopic(5_000);
    try (TestHost rig = start(topic)) {
      rig.source.sql(
          "INSERT INTO items SELECT i, 0, repeat('x', 9000 * (i = 50)::int) FROM generate_series(1, 300) i");
      awaitAllBut(topic, 300, 50);
    }
  }

  @Test
  @Tag("long")
  void manyRefusedRecordsAmongGoodOnesHoldNoneBack() {
    String topic = strictTopic(200_000);
    try (TestHost rig = start(topic)) {
      rig.source.sql(
          "INSERT INTO items SELECT i, 0, CASE i % 5 WHEN 1 THEN 'no key' END FROM generate_series(1, 2000) i");
      awaitAllBut(topic, 2000, IntStream.iterate(1, i -> i < 2000, i -> i + 5).toArray());
    }
  }

  private String strictTopic(int maxBytes) {
    return broker.createTopic(
        "t" + UUID.randomUUID(),
        1,
        Map.of(
            "cleanup.policy", "compact",
            "max.message.bytes", "" + maxBytes,
            "message.timestamp.before.max.ms", "3600000"));
  }

  private TestHost start(String topic) {
    return TestHost.withItems()
        .start(CONFIG.formatted(broker.address(), topic, Spoiler.class.getName()));
  }

  private void awaitAllBut(String topic, int last, int... refused) {
    List<Integer> expected =
        IntStream.rangeClosed(1, last)
            .filter(id -> IntStream.of(refused).noneMatch(each -> each == id))
            .boxed()
            .toList();
    Eventually.holds(
        () -> assertThat(broker.values(topic).stream().map(SentBodies::id)).isEqualTo(expected));
  }
}
