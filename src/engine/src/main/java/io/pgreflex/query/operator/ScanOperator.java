package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.RowStore;
import org.jspecify.annotations.Nullable;

/** Emits the rows of a table for which a condition holds. The one slot is the packed row. */
public final class ScanOperator extends Operator {
  private final RowStore rows;
  private final int occurrence;
  private final Expression condition;
  private final RowFailures failures;

  /** The occurrence distinguishes the scans of one table. */
  public ScanOperator(RowStore rows, int occurrence, Expression condition, RowFailures failures) {
    this.rows = rows;
    this.occurrence = occurrence;
    this.condition = condition;
    this.failures = failures;
  }

  /** Returns false if the row is filtered out, so that the scan need not hear of its removal. */
  public boolean accept(byte[] packed, int sign) {
    return pass(packed, sign, next());
  }

  /** What {@link #accept} would return, without any effect. */
  public boolean wants(byte[] packed) {
    try {
      return holds(packed);
    } catch (RuntimeException e) {
      return true;
    }
  }

  @Override
  public void replay(RowReceiver receiver) {
    rows.forEach(packed -> pass(packed, 1, receiver));
  }

  /** Just the array that the table holds anyway. */
  @Override
  @Nullable Object indexEntry(OperatorRow row) {
    return row.slots()[0];
  }

  @Override
  OperatorRow rowOf(Object packed) {
    return new OperatorRow(
        PackedRow.id((byte[]) packed).variant(occurrence), new Object[] {packed});
  }

  /** Throws if the condition fails. */
  boolean holds(byte[] packed) {
    return condition.holds(new Object[] {packed});
  }

  private boolean pass(byte[] packed, int sign, RowReceiver receiver) {
    OperatorRow row = rowOf(packed);
    try {
      if (!condition.holds(row.slots())) {
        return false;
      }
    } catch (RuntimeException e) {
      failures.report(row, sign, RowError.of(e));
      return true;
    }
    receiver.accept(row, sign);
    return true;
  }
}
