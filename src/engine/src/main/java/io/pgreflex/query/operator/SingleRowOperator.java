package io.pgreflex.query.operator;

import io.pgreflex.query.state.RowId;

/** One row without slots, from which a query starts if it does not start from a table. */
public final class SingleRowOperator extends Operator {
  private static final OperatorRow ROW = new OperatorRow(new RowId(1, 1), new Object[0]);

  @Override
  public void start() {
    replay(next());
  }

  @Override
  public void replay(RowReceiver receiver) {
    receiver.accept(ROW, 1);
  }
}
