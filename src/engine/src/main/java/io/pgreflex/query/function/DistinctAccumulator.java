package io.pgreflex.query.function;

import io.netty.buffer.ByteBuf;
import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.expression.ValueOrder;
import io.pgreflex.query.operator.Accumulator;
import org.jspecify.annotations.Nullable;

/** Implements DISTINCT. Of equal values that are written differently, the least is passed on. */
record DistinctAccumulator(Accumulator inner, SortedMultiset values) implements Accumulator {
  @Override
  public void add(Object value, int sign) {
    Object before = values.firstEqual(value, ValueOrder::compare);
    values.add(value, sign);
    Object after = values.firstEqual(value, ValueOrder::compare);
    if (before == null || after == null || ValueOrder.compareExactly(before, after) != 0) {
      pass(before, -1);
      pass(after, 1);
    }
  }

  @Override
  public @Nullable Object result() {
    return inner.result();
  }

  @Override
  public long heapBytes() {
    return 24 + inner.heapBytes() + values.heapBytes();
  }

  @Override
  public void write(ByteBuf out) {
    inner.write(out);
    values.write(out);
  }

  @Override
  public void read(ByteBuf in) {
    inner.read(in);
    values.read(in);
  }

  private void pass(@Nullable Object value, int sign) {
    if (value != null) {
      inner.add(value, sign);
    }
  }
}
