package io.pgreflex.query.function;

import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.expression.ValueOrder;
import io.pgreflex.query.operator.Accumulator;
import io.pgreflex.query.state.QueryMemory;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Implements DISTINCT. Of equal values that are written differently, the least is passed on. */
final class DistinctAccumulator implements Accumulator {
  private static final int MULTISET_BYTES = 40;

  private final Accumulator inner;
  private final QueryMemory memory;
  private final Map<Object, SortedMultiset> spellings = new TreeMap<>(ValueOrder::compare);

  DistinctAccumulator(Accumulator inner, QueryMemory memory) {
    this.inner = inner;
    this.memory = memory;
  }

  @Override
  public void add(Object value, int sign) {
    SortedMultiset equal = spellings.computeIfAbsent(value, v -> new SortedMultiset(memory));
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
      memory.add(2L * sign * MULTISET_BYTES);
    }
  }
}
