package io.pgreflex.format;

import static io.pgreflex.testkit.Samples.COMMIT;
import static io.pgreflex.testkit.Samples.ITEMS;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FormatsTest {
  private static final EventFormat DEBEZIUM =
      new DebeziumFormat(new DebeziumValues(FormatSettings.Decimals.PRECISE));

  @Test
  void whatWasNotSentIsNeverNull() {
    Event update = new Event(COMMIT, 3, ITEMS, Operation.UPDATE, null, keyOnly("1"), 0);

    assertThat(body(new JsonFormat(false).encode(update).get(0)).toString())
        .isEqualTo(
            """
            {"id":"shop:1:0/1000:3","operation":"update","source":"shop","schema":"public",\
            "table":"items","timestamp":"2023-11-14T22:13:20Z","before":{"id":1},"after":{"id":1}}""");
    assertThat(body(DEBEZIUM.encode(update).get(0)).at("/after/note").asText())
        .isEqualTo("__debezium_unavailable_value");
  }

  @Test
  void debeziumTurnsANewKeyIntoADeleteATombstoneAndACreate() {
    Event update =
        new Event(COMMIT, 3, ITEMS, Operation.UPDATE, keyOnly("1"), Tuple.of("2", null), 0);

    List<EncodedEvent> messages = DEBEZIUM.encode(update);
    assertThat(messages.stream().map(FormatsTest::summary))
        .containsExactly(
            "{\"id\":1} \"d\" {\"id\":1} null",
            "{\"id\":1}",
            "{\"id\":2} \"c\" null {\"id\":2,\"note\":null}");
    assertThat(messages.stream().map(EncodedEvent::id)).doesNotHaveDuplicates();
  }

  @Test
  void anExistingRowOfAQueryIsARead() {
    Commit snapshot = Commit.ofRead("shop", new Position(1, 0x1000, 0));
    Relation query = Relation.ofQuery("spend", ITEMS.columns());
    Event row = new Event(snapshot, 0, query, Operation.INSERT, null, Tuple.of("1", "a"), 255);

    assertThat(summary(DEBEZIUM.encode(row).get(0)))
        .isEqualTo("\"00000000-0000-0000-0000-0000000000ff\" \"r\" null {\"id\":1,\"note\":\"a\"}");
    assertThat(body(new JsonFormat(false).encode(row).get(0)).get("query").asText())
        .isEqualTo("spend");
  }

  @Test
  void onlyAnEventOfABackfillSaysSoAndAWorkerReadsThatBack() {
    JsonFormat json = new JsonFormat(true);
    EventFormat cloud = new CloudEventsFormat(json, new WebhookSigner(null));
    Event change = Samples.item(1, "a");
    Event read = change.withCommit(Samples.READ);
    Event oddMessage = Samples.message("1", "{}").withCommit(Samples.READ);

    assertThat(body(json.encode(read).get(0)).get("backfill").booleanValue()).isTrue();
    assertThat(body(cloud.encode(read).get(0)).get("pgreflexbackfill").booleanValue()).isTrue();
    for (EventFormat format : List.of(json, cloud)) {
      for (Event event : List.of(read, change, oddMessage)) {
        EncodedEvent encoded = format.encode(event).get(0);
        assertThat(new EventDecoder("in").one(encoded.body()).event().isBackfill())
            .isEqualTo(body(encoded).toString().contains("backfill"))
            .isEqualTo(event.equals(read));
      }
    }
  }

  @Test
  void aTypedEventDescribesItselfAndAMessageThenKeepsItsHeaders() {
    JsonFormat typed = new JsonFormat(true);

    assertThat(body(typed.encode(Samples.item(1, "")).get(0)).get("shape").toString())
        .isEqualTo(
            """
            {"columns":[{"name":"id","type":"integer","kind":"integer"},\
            {"name":"note","type":"text","kind":"text"}],"key":["id"],"wholeOldRow":false}""");
    assertThat(
            body(typed.encode(Samples.message("[1]", "{\"a\":2}")).get(0)).get("after").toString())
        .isEqualTo("{\"body\":[1],\"headers\":{\"a\":2}}");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          numeric(10,2) | NUMERIC     | 99.99                         | "Jw8="
          numeric       | NUMERIC     | -1.5                          | {"scale":1,"value":"8Q=="}
          numeric       | NUMERIC     | NaN                           | "NaN"
          date          | DATE        | 1970-01-11                    | 10
          time          | TIME        | 24:00:00                      | 86400000000
          timestamp     | TIMESTAMP   | 2018-06-20 15:13:16.945104    | 1529507596945104
          timestamp(3)  | TIMESTAMP   | 2018-06-20 15:13:16.945       | 1529507596945
          timestamp     | TIMESTAMP   | infinity                      | 9223372036854775807
          timestamptz   | TIMESTAMPTZ | 2018-06-20 15:13:16.5+02      | "2018-06-20T13:13:16.500000Z"
          timestamptz(3) | TIMESTAMPTZ | 2018-06-20 15:13:16.5+02     | "2018-06-20T13:13:16.500Z"
          numeric       | NUMERIC     | 1.500                         | {"scale":1,"value":"Dw=="}
          real          | FLOAT       | 1e+10                         | 1.0E10
          money         | TEXT        | $12.34                        | "BNI="
          bit(10)       | TEXT        | 1000000011                    | "AwI="
          timetz        | TIMETZ      | 15:13:16+02                   | "13:13:16Z"
          interval      | INTERVAL    | P1DT1S                        | 86401000000
          bytea         | BYTES       | \\x0102                       | "AQI="
          jsonb         | JSON        | [1]                           | "[1]"
          """)
  void debeziumSpellsValuesInItsOwnWay(
      String name, ColumnType.Kind kind, String text, String json) {
    var values = new DebeziumValues(FormatSettings.Decimals.PRECISE);

    assertThat(ExactJson.text(out -> values.write(out, ColumnType.of(name, kind), text)))
        .isEqualTo(json);
  }

  private static Tuple keyOnly(String id) {
    return new Tuple.Builder(2).add(id).addNotSent().build();
  }

  private static JsonNode body(EncodedEvent encoded) {
    return SentBodies.json(new String(encoded.body(), UTF_8));
  }

  private static String summary(EncodedEvent encoded) {
    String key = new String(encoded.key(), UTF_8);
    if (encoded.body() == null) {
      return key;
    }
    JsonNode body = body(encoded);
    return key + " " + body.get("op") + " " + body.get("before") + " " + body.get("after");
  }
}
