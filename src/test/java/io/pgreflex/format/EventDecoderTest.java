package io.pgreflex.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.testkit.Samples;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class EventDecoderTest {
  private static final JsonFormat TYPED = new JsonFormat(true);

  private final EventDecoder decoder = new EventDecoder("shop");

  @Test
  void messagesGapsAndTheRowsOfACopyComeBackEqual() {
    Event message = Samples.message("null", "{\"key\": \"k\"}");
    List<Event> events =
        List.of(
            message,
            Samples.message(null, "{}"),
            MessageEvents.gap(Samples.COMMIT, 1, message.relation()),
            new Event(
                new Commit("shop", Long.MAX_VALUE, -9, 1),
                Event.firstOrdinalOfChunks(1) + 5,
                Samples.ITEMS,
                Operation.INSERT,
                null,
                Tuple.of("1", null),
                0));

    assertThat(events).map(event -> decoder.one(json(event)).event()).isEqualTo(events);
  }

  @Test
  void eventsOfOneShapeShareItsInstance() {
    assertThat(decoder.one(json(Samples.item(1, "a"))).event().relation())
        .isSameAs(decoder.one(json(Samples.item(2, "b"))).event().relation());
  }

  @Test
  void aBrokerMayPutTheDataInBase64() {
    Event event = Samples.item(1, "a");
    String wrapped =
        "{\"specversion\":\"1.0\",\"data_base64\":\"%s\"}"
            .formatted(Base64.getEncoder().encodeToString(json(event)));

    assertThat(decoder.one(wrapped.getBytes(UTF_8)).event()).isEqualTo(event);
  }

  @Test
  void aRowOfMoreColumnsThanAnyTableHasIsRefused() {
    String members =
        IntStream.range(0, 2000).mapToObj(i -> "\"c" + i + "\":0").collect(joining(","));

    assertThatThrownBy(() -> decoder.one(("{\"after\":{" + members + "}}").getBytes(UTF_8)))
        .hasMessageContaining("too many members");
  }

  @Test
  void damageIsAlwaysAFaultAndNeverACrash() {
    Random random = new Random(1);
    int refused = 0;
    for (int i = 0; i < 20_000; i++) {
      byte[] damaged = json(i % 2 == 0 ? Samples.item(1, "a") : Samples.message("[1]", "{}"));
      damaged[random.nextInt(damaged.length)] = (byte) random.nextInt(256);
      try {
        decoder.one(i % 10 == 0 ? Arrays.copyOf(damaged, random.nextInt(damaged.length)) : damaged);
      } catch (Fault expected) {
        refused++;
      }
    }
    assertThat(refused).isGreaterThan(10_000);
  }

  private static byte[] json(Event event) {
    return TYPED.encode(event).get(0).body();
  }
}
