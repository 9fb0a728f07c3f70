package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.state.QueryMemory;
import java.util.Comparator;
import java.util.TreeSet;

/**
 * Implements SKIP and LIMIT. Every row is kept, in one of three sorted sets, so a change moves at
 * most one row across each edge of the window.
 */
public final class RankOperator extends Operator {
  private static final int ENTRY_BYTES = 40;

  private final long skip;
  private final long limit;
  private final QueryMemory memory;
  private final Comparator<OperatorRow> order;
  private final TreeSet<OperatorRow> ahead;
  private final TreeSet<OperatorRow> window;
  private final TreeSet<OperatorRow> behind;

  /** Rows that tie are ranked by id, which is arbitrary but stable. */
  public RankOperator(
      Operator input, Comparator<Object[]> bySlots, long skip, long limit, QueryMemory memory) {
    this.skip = skip;
    this.limit = limit;
    this.memory = memory;
    order = Comparator.comparing(OperatorRow::slots, bySlots).thenComparing(OperatorRow::id);
    ahead = new TreeSet<>(order);
    window = new TreeSet<>(order);
    behind = new TreeSet<>(order);
    input.sendTo(this::accept);
  }

  @Override
  public void replay(RowReceiver receiver) {
    window.forEach(row -> receiver.accept(row, 1));
  }

  private void accept(OperatorRow row, int sign) {
    memory.add(sign * (ENTRY_BYTES + row.footprint()));
    if (sign > 0) {
      add(row);
    } else {
      remove(row);
    }
  }

  private void add(OperatorRow row) {
    ahead.add(row);
    if (ahead.size() <= skip) {
      return;
    }
    OperatorRow passed = requireNonNull(ahead.pollLast());
    if (window.size() == limit && (limit == 0 || order.compare(passed, window.last()) > 0)) {
      behind.add(passed);
      return;
    }
    enter(passed);
    if (window.size() > limit) {
      behind.add(leave(window.last()));
    }
  }

  private void remove(OperatorRow row) {
    if (ahead.remove(row)) {
      OperatorRow following = window.isEmpty() ? behind.pollFirst() : leave(window.first());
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

  private void enter(OperatorRow row) {
    window.add(row);
    next().accept(row, 1);
  }

  private OperatorRow leave(OperatorRow row) {
    window.remove(row);
    next().accept(row, -1);
    return row;
  }
}
