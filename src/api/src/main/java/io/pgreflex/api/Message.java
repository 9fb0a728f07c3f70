package io.pgreflex.api;

import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A body with headers: a notification, an outbox event or a polled row. A {@link Change} can be
 * seen as one too, with its row as the body. A message is immutable, so it may be kept, and read
 * from any thread.
 */
public interface Message {
  /** Unique, and the same each time that this message is delivered: the key to deduplicate by. */
  String id();

  /** When it was committed, or for a notification or a polled row when it was read. */
  Instant time();

  /** The text exactly as it came, which is JSON for a row. Empty if there is none. */
  String body();

  /**
   * The members of a body that is a JSON object. A value is a {@code String}, {@code Long}, {@code
   * BigDecimal}, {@code Boolean}, {@code List}, {@code Map} or null.
   *
   * @throws IllegalStateException if the body is anything else
   */
  Map<String, @Nullable Object> fields();

  /** With values as in {@link #fields}. A change has operation, schema and table. */
  Map<String, @Nullable Object> headers();
}
