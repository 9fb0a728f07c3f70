package io.pgreflex.reaction.kafka;

import static io.pgreflex.testkit.Samples.item;
import static io.pgreflex.testkit.Samples.message;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cloudevents.jackson.JsonFormat;
import io.pgreflex.event.Event;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.value.ExactJson;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaSinkTest {
  private final TestBroker broker = TestBroker.shared();
  private final String servers = "kind: kafka, bootstrapServers: '" + broker.address() + "'";

  @Test
  void aMessageGoesAsItIsToTheTopicOfItsMetadata() throws Rejection {
    String topic = broker.newTopic();
    Event event =
        message(
            "{\"a\":  1.50}",
            "{\"topic\": \"%s\", \"key\": 7, \"headers\": {\"x\": \"é\"}}".formatted(topic));
    Samples.write(servers + ", topic: other", event);

    var record = broker.records(topic).get(0);
    assertThat(
            List.of(
                record.key(),
                record.value(),
                TestBroker.header(record, "x"),
                TestBroker.header(record, "pgreflex-id")))
        .containsExactly("7", "{\"a\":  1.50}", "é", event.id());
  }

  @Test
  void aTableHasATopicOfItsOwnAndItsKeyAndTheSdkReadsItsCloudEvents() throws Rejection {
    broker.createTopic("shop.public.items", 3, Map.of("cleanup.policy", "compact"));
    Samples.write(
        servers + ", format: cloudevents, properties: {compression.type: lz4}", item(1, "x"));

    var record = broker.records("shop.public.items").get(0);
    assertThat(record.key()).isEqualTo("{\"id\":1}");
    assertThat(TestBroker.header(record, "content-type")).isEqualTo(JsonFormat.CONTENT_TYPE);
    assertThat(new JsonFormat().deserialize(record.value().getBytes(UTF_8)).getId())
        .isEqualTo(item(1, "x").id());
  }

  @Test
  void aBadTopicOrSizeIsTheEventsFaultAndTheSinkGoesOn() throws Rejection {
    String topic = broker.newTopic();
    String keys =
        ", topic: '{{after.note}}', key: 'k{{after.id}}', properties: {max.block.ms: 2000}";
    Event large =
        message(
            '"' + "x".repeat(1 << 20) + '"', ExactJson.write(Map.of("topic", topic, "key", "k")));

    try (Sink sink = Samples.sink(servers + keys)) {
      for (Event bad :
          List.of(item(2, "no such/name"), item(2, "missing"), large, message("{}", "{}"))) {
        assertThatThrownBy(() -> sink.write(List.of(item(1, topic), bad, item(3, topic)), false))
            .isInstanceOfSatisfying(Rejection.class, e -> assertThat(e.from()).isEqualTo(1));
      }
      sink.write(List.of(item(4, topic)), false);
    }
    assertThat(broker.records(topic).stream().map(record -> record.key()))
        .containsExactly("k1", "k1", "k1", "k1", "k4");
  }

  @Test
  void aMissingTopicThatTheConfigNamesIsAnOutage() {
    String keys = ", topic: missing, properties: {max.block.ms: 500}";

    assertThatThrownBy(() -> Samples.write(servers + keys, item(1, "")))
        .isInstanceOf(PartialWrite.class)
        .hasMessageContaining("missing");
    assertThat(Samples.reaction(servers).diagnose()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          properties: {acks: 0}             | acks must be all or 1
          properties: {linger.ms: soon}     | linger.ms
          properties: {transactional.id: a} | cannot be set
          topic: a/b                        | topic must be
          properties: {security.protocol: SASL_PLAINTEXT, sasl.jaas.config: 'a s3cret'} | not a valid JAAS
          """)
  void aMistakeIsNamedWithoutItsSecret(String keys, String message) {
    assertThatThrownBy(() -> Samples.write(servers + ", " + keys))
        .hasMessageContaining(message)
        .hasMessageNotContaining("s3cret");
  }
}
