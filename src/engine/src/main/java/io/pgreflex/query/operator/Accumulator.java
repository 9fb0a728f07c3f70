package io.pgreflex.query.operator;

import io.netty.buffer.ByteBuf;
import org.jspecify.annotations.Nullable;

/** An aggregate of one group. Its result depends on its values, not on their order. */
public interface Accumulator {
  /** Adds a value for a sign of 1, and removes it for -1. It must not fail. */
  void add(Object value, int sign);

  @Nullable Object result();

  long heapBytes();

  void write(ByteBuf out);

  /** Call it on a new one. */
  void read(ByteBuf in);

  /** One that can be computed in parts, as a sum can. */
  interface Partial extends Accumulator {
    /** Adds or removes all the values of another of the same aggregate. */
    void addAll(Partial other, int sign);

    /** Its state, as a query saves it. This form must not change. */
    String text();

    /** Call it on a new one. */
    void parse(String text);
  }
}
