package io.pgreflex.testing;

import io.pgreflex.api.Message;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.reaction.handler.EventViews;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.util.Map;

/**
 * Messages for a handler's tests, of the same class as real ones.
 *
 * <pre>{@code
 * handler.handle(TestMessage.of("{\"id\": 1}", Map.of("HelixPgChannel", "orders")));
 * }</pre>
 */
public final class TestMessage {
  private static final Relation SHAPE =
      MessageEvents.shape(TestTable.COMMIT.source(), ColumnType.TEXT);

  private TestMessage() {}

  public static Message of(String body, Map<String, ?> headers) {
    long ordinal = TestTable.ORDINALS.getAndIncrement();
    Tuple row = Tuple.of(body, ExactJson.write(headers));
    return EventViews.message(MessageEvents.of(TestTable.COMMIT, ordinal, SHAPE, row, ordinal));
  }
}
