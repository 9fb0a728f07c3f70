package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.expression.ValueStorage;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Implements SKIP and LIMIT. Every row is kept, in one of three sorted sets, so a change moves at
 * most one row across each edge of the window.
 */
public final class RankOperator extends Operator {
  private final long skip;
  private final long limit;
  private final Comparator<Object> order;
  private final Section ahead;
  private final Section window;
  private final Section behind;

  /** Rows in their {@link OperatorRow#flat} form. */
  private final class Section {
    final SortedMultiset rows;
    final boolean isShown;
    long size;

    Section(ValueStorage values, boolean isShown) {
      this.isShown = isShown;
      rows = new SortedMultiset(order, values);
      values
          .storage()
          .keep(
              out -> rows.write(out.writeLong(size)),
              in -> {
                size = in.readLong();
                rows.read(in);
              });
    }

    /** Whether the row comes no later than its last. */
    boolean reaches(Object row) {
      return size > 0 && order.compare(row, requireNonNull(rows.last())) <= 0;
    }

    void add(Object row, int sign) {
      rows.add(row, sign);
      size += sign;
      if (isShown) {
        next().accept(OperatorRow.ofFlat(row), sign);
      }
    }

    void move(@Nullable Object row, Section to) {
      if (row != null) {
        add(row, -1);
        to.add(row, 1);
      }
    }
  }

  /** Rows that tie are ranked by id, which is arbitrary but stable. */
  public RankOperator(
      Operator input, Comparator<Object[]> bySlots, long skip, long limit, ValueStorage values) {
    this.skip = skip;
    this.limit = limit;
    order =
        Comparator.comparing(
            (Object row) -> (Object[]) row, bySlots.thenComparing(OperatorRow::idOfFlat));
    ahead = new Section(values, false);
    window = new Section(values, true);
    behind = new Section(values, false);
    // With no window, nothing can ever be shown.
    if (limit > 0) {
      input.sendTo(this::accept);
    }
  }

  @Override
  public void replay(RowReceiver receiver) {
    window.rows.forEach((row, once) -> receiver.accept(OperatorRow.ofFlat(row), 1));
  }

  private void accept(OperatorRow changed, int sign) {
    Object row = changed.flat();
    if (ahead.size < skip || ahead.reaches(row)) {
      ahead.add(row, sign);
    } else {
      (window.size < limit || window.reaches(row) ? window : behind).add(row, sign);
    }
    if (ahead.size > skip) {
      ahead.move(ahead.rows.last(), window);
    } else if (ahead.size < skip) {
      window.move(window.rows.first(), ahead);
    }
    if (window.size > limit) {
      window.move(window.rows.last(), behind);
    } else if (window.size < limit) {
      behind.move(behind.rows.first(), window);
    }
  }
}
