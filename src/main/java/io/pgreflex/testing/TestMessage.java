package io.pgreflex.testing;

import io.pgreflex.api.Message;
import io.pgreflex.event.Messages;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.reaction.handler.Views;
import io.pgreflex.value.Json;
import io.pgreflex.value.Type;
import java.util.Map;

/**
 * Messages for a handler's tests, of the same class as real ones.
 *
 * <pre>{@code
 * handler.handle(TestMessage.of("{\"id\": 1}", Map.of("HelixPgChannel", "orders")));
 * }</pre>
 */
public final class TestMessage {
  private static final Relation SHAPE = Messages.shape(TestTable.COMMIT.source(), Type.TEXT);

  private TestMessage() {}

  public static Message of(String body, Map<String, ?> headers) {
    long ordinal = TestTable.ORDINALS.getAndIncrement();
    Tuple row = Tuple.of(body, Json.write(headers));
    return Views.message(Messages.of(TestTable.COMMIT, ordinal, SHAPE, row, ordinal));
  }
}
