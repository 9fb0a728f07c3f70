package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.state.Memory;
import java.util.Comparator;
import java.util.TreeSet;

/**
 * The rows at certain ranks. Every row is kept, in one of three sorted sets, so a change moves at
 * most one row across each edge of the window.
 */
public final class Top extends Operator {
  private static final int ENTRY_BYTES = 40;

  private final long skip;
  private final long limit;
  private final Memory memory;
  private final Comparator<Row> order;
  private final TreeSet<Row> ahead;
  private final TreeSet<Row> window;
  private final TreeSet<Row> behind;

  /** Rows that the order holds equal are ranked by id, which is arbitrary but lasts. */
  public Top(Operator input, Comparator<Object[]> bySlots, long skip, long limit, Memory memory) {
    this.skip = skip;
    this.limit = limit;
    this.memory = memory;
    order = Comparator.comparing(Row::slots, bySlots).thenComparing(Row::id);
    ahead = new TreeSet<>(order);
    window = new TreeSet<>(order);
    behind = new TreeSet<>(order);
    input.sendTo(this::accept);
  }

  @Override
  public void replay(Receiver receiver) {
    window.forEach(row -> receiver.accept(row, 1));
  }

  private void accept(Row row, int sign) {
    memory.add(sign * (ENTRY_BYTES + row.footprint()));
    if (sign > 0) {
      add(row);
    } else {
      remove(row);
    }
  }

  private void add(Row row) {
    ahead.add(row);
    if (ahead.size() <= skip) {
      return;
    }
    Row passed = requireNonNull(ahead.pollLast());
    if (window.size() == limit && (limit == 0 || order.compare(passed, window.last()) > 0)) {
      behind.add(passed);
      return;
    }
    enter(passed);
    if (window.size() > limit) {
      behind.add(leave(window.last()));
    }
  }

  private void remove(Row row) {
    if (ahead.remove(row)) {
      Row following = window.isEmpty() ? behind.pollFirst() : leave(window.first());
      if (following != null) {
        ahead.add(following);
      }
    } else if (window.contains(row)) {
      leave(row);
    } else {
      behind.remove(row);
    }
    if (window.size() < limit && !behind.isEmpty()) {
      enter(requireNonNull(behind.pollFirst()));
    }
  }

  private void enter(Row row) {
    window.add(row);
    next().accept(row, 1);
  }

  private Row leave(Row row) {
    window.remove(row);
    next().accept(row, -1);
    return row;
  }
}
