package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.state.Packed;
import io.pgreflex.query.state.Store;

/** The rows of a table for which a condition holds. The one slot is the packed row itself. */
public final class Scan extends Operator {
  private final Store rows;
  private final int occurrence;
  private final Expression condition;
  private final Failures failures;

  /**
   * @param occurrence tells apart the scans of one table
   */
  public Scan(Store rows, int occurrence, Expression condition, Failures failures) {
    this.rows = rows;
    this.occurrence = occurrence;
    this.condition = condition;
    this.failures = failures;
  }

  /** Returns false if the row has no effect here, so that its leaving need not be told. */
  public boolean accept(byte[] packed, int sign) {
    return pass(packed, sign, next());
  }

  @Override
  public void replay(Receiver receiver) {
    rows.forEach(packed -> pass(packed, 1, receiver));
  }

  Row rowOf(byte[] packed) {
    return new Row(Packed.id(packed).variant(occurrence), new Object[] {packed});
  }

  private boolean pass(byte[] packed, int sign, Receiver receiver) {
    Row row = rowOf(packed);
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
