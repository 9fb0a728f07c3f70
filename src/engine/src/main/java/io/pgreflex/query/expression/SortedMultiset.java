package io.pgreflex.query.expression;

import io.pgreflex.query.state.QueryMemory;
import java.util.Comparator;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/** A sorted multiset. Most instances hold one distinct value, and then allocate no tree. */
public final class SortedMultiset {
  private static final int ENTRY_BYTES = 64;

  private final Comparator<Object> order;
  private final QueryMemory memory;
  private @Nullable Object only;
  private long count;
  private @Nullable TreeMap<Object, long[]> many;

  public SortedMultiset(QueryMemory memory) {
    this(ValueOrder::compareExactly, memory);
  }

  public SortedMultiset(Comparator<Object> order, QueryMemory memory) {
    this.order = order;
    this.memory = memory;
  }

  /** Adds the value for a sign of 1, and removes it for -1. */
  public void add(Object value, int sign) {
    if (many != null) {
      addToMany(many, value, sign);
    } else if (only == null) {
      only = value;
      count = sign;
      memory.add(HeapSize.of(value));
    } else if (order.compare(only, value) != 0) {
      many = new TreeMap<>(order);
      many.put(only, new long[] {count});
      only = null;
      memory.add(ENTRY_BYTES);
      addToMany(many, value, sign);
    } else {
      count += sign;
      if (count == 0) {
        memory.add(-HeapSize.of(only));
        only = null;
      }
    }
  }

  public @Nullable Object first() {
    return many == null ? only : many.firstKey();
  }

  public @Nullable Object last() {
    return many == null ? only : many.lastKey();
  }

  /** Visits each distinct value in order, with its number of occurrences. */
  public void forEach(ObjLongConsumer<Object> action) {
    if (many != null) {
      many.forEach((value, times) -> action.accept(value, times[0]));
    } else if (only != null) {
      action.accept(only, count);
    }
  }

  private void addToMany(NavigableMap<Object, long[]> tree, Object value, int sign) {
    long[] times = tree.computeIfAbsent(value, v -> new long[1]);
    boolean entered = times[0] == 0;
    times[0] += sign;
    if (entered) {
      memory.add(ENTRY_BYTES + HeapSize.of(value));
    } else if (times[0] == 0) {
      tree.remove(value);
      memory.add(-ENTRY_BYTES - HeapSize.of(value));
    }
    if (tree.size() == 1) {
      only = tree.firstKey();
      count = tree.firstEntry().getValue()[0];
      many = null;
      memory.add(-ENTRY_BYTES);
    }
  }
}
