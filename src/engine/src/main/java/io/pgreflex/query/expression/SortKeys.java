package io.pgreflex.query.expression;

import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Orders rows by the adjacent slots from {@code first} on, with a direction for each. */
public record SortKeys(int first, List<Boolean> descending) implements Comparator<Object[]> {
  public static final SortKeys NONE = new SortKeys(0, List.of());

  public List<Integer> slots() {
    return IntStream.range(first, first + descending.size()).boxed().toList();
  }

  public SortKeys movedTo(int slot) {
    return new SortKeys(slot, descending);
  }

  @Override
  public int compare(Object[] a, Object[] b) {
    for (int i = 0; i < descending.size(); i++) {
      int order = ValueOrder.compare(a[first + i], b[first + i]);
      if (order != 0) {
        return descending.get(i) ? -Integer.signum(order) : order;
      }
    }
    return 0;
  }
}
