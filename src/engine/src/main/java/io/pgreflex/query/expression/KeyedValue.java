package io.pgreflex.query.expression;

import org.jspecify.annotations.Nullable;

/** An aggregate's argument that {@link ValueOrder} compares by a key, and not by its value. */
public record KeyedValue(Object key, @Nullable Object value) {
  /** Takes any argument. */
  public static @Nullable Object valueOf(@Nullable Object argument) {
    return argument instanceof KeyedValue keyed ? keyed.value : argument;
  }
}
