package io.pgreflex.query.function;

import io.pgreflex.query.expression.Bag;
import io.pgreflex.query.expression.Order;
import io.pgreflex.query.operator.Accumulator;
import io.pgreflex.query.state.Memory;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Passes on one of each set of equal values: the least, where they are written differently. */
final class Distinct implements Accumulator {
  private static final int BAG_BYTES = 40;

  private final Accumulator inner;
  private final Memory memory;
  private final Map<Object, Bag> spellings = new TreeMap<>(Order::compare);

  Distinct(Accumulator inner, Memory memory) {
    this.inner = inner;
    this.memory = memory;
  }

  @Override
  public void add(Object value, int sign) {
    Bag equal = spellings.computeIfAbsent(value, v -> new Bag(memory));
    pass(equal.first(), -1);
    equal.add(value, sign);
    pass(equal.first(), 1);
    if (equal.first() == null) {
      spellings.remove(value);
    }
  }

  @Override
  public @Nullable Object result() {
    return inner.result();
  }

  private void pass(@Nullable Object value, int sign) {
    if (value != null) {
      inner.add(value, sign);
      memory.add(2L * sign * BAG_BYTES);
    }
  }
}
