package io.pgreflex.query.expression;

import org.jspecify.annotations.Nullable;

/** An aggregate's argument that {@link ValueOrder} compares by a key, and not by its value. */
public record KeyedValue(Object key, @Nullable Object value) {
  /** Unwraps an argument that is a KeyedValue, and returns any other as it is. */
  public static @Nullable Object valueOf(@Nullable Object argument) {
    return argument instanceof KeyedValue keyed ? keyed.value : argument;
  }
}
