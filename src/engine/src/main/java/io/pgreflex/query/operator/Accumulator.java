package io.pgreflex.query.operator;

import org.jspecify.annotations.Nullable;

/** An aggregate of one group. Its result depends on its values, not on their order. */
public interface Accumulator {
  /** Adds a value for a sign of 1, and removes it for -1. It must not fail. */
  void add(Object value, int sign);

  @Nullable Object result();
}
