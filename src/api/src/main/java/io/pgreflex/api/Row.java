package io.pgreflex.api;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The values of a row, by their columns' exact names. Each column has a value, is NULL, or was
 * {@linkplain #isSent not sent}.
 *
 * <p>A getter gives the exact value or throws; it never rounds or truncates. The exception is
 * {@link IllegalArgumentException} if there is no such column or the value does not fit the type,
 * and {@link IllegalStateException} if the column was not sent, or is NULL and the type is
 * primitive.
 */
public interface Row {
  /** The names of all the columns, sent or not, in order. */
  List<String> columns();

  /**
   * Whether the column can be read. Unless a table has REPLICA IDENTITY FULL, PostgreSQL sends only
   * the key of an old row, and leaves out a large value that an update did not change.
   */
  boolean isSent(String column);

  boolean isNull(String column);

  /**
   * The value as a {@code type}, or null for NULL. The type is {@code String}, a number, {@code
   * Boolean}, {@code UUID}, {@code byte[]}, an enum, or one of {@code java.time}; {@code Map} or
   * {@code List} for JSON and arrays; or {@code Object} for whichever suits the column.
   */
  <T> @Nullable T get(String column, Class<T> type);

  /** PostgreSQL's own text for the value, whatever its type. */
  default @Nullable String getString(String column) {
    return get(column, String.class);
  }

  default boolean getBoolean(String column) {
    return notNull(column, Boolean.class);
  }

  default int getInt(String column) {
    return notNull(column, Integer.class);
  }

  default long getLong(String column) {
    return notNull(column, Long.class);
  }

  default double getDouble(String column) {
    return notNull(column, Double.class);
  }

  default @Nullable BigDecimal getDecimal(String column) {
    return get(column, BigDecimal.class);
  }

  default @Nullable Instant getInstant(String column) {
    return get(column, Instant.class);
  }

  /**
   * Fills a record. A component {@code placedAt} reads the column of that name or else {@code
   * placed_at}, unless it names another with {@link Column}. Other columns are ignored.
   *
   * <p>A component has one of the types of {@link #get}, a primitive one, {@code List<T>} for an
   * array, a record for a composite, or {@link IfSent} of any of these.
   */
  <R extends Record> R as(Class<R> type);

  /** The columns that were sent, as a JSON object. Numbers keep all of their digits. */
  String toJson();

  private <T> T notNull(String column, Class<T> type) {
    T value = get(column, type);
    if (value == null) {
      throw new IllegalStateException(
          "Column %s is NULL. Ask isNull first, or read it with get(column, %s.class)."
              .formatted(column, type.getSimpleName()));
    }
    return value;
  }
}
