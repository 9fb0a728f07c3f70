package io.pgreflex.testing;

import io.pgreflex.api.Message;
import java.util.Map;

/**
 * Messages for a handler's tests, of the same class as real ones.
 *
 * <pre>{@code
 * handler.handle(TestMessage.of("{\"id\": 1}", Map.of("HelixPgChannel", "orders")));
 * }</pre>
 */
public final class TestMessage {
  private TestMessage() {}

  public static Message of(String body, Map<String, ?> headers) {
    return TestTable.EVENTS.message(body, headers);
  }
}
