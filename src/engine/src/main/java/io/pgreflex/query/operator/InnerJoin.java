package io.pgreflex.query.operator;

import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.state.RowId;

/** Emits each pair of a left and a right row that match. */
public final class InnerJoin extends HashJoin {
  public InnerJoin(JoinCondition condition, ValueStorage values) {
    super(condition, values);
  }

  @Override
  void leftChanged(OperatorRow left, RowId key, int sign, RowReceiver receiver) {
    pairs(left, key, sign, receiver);
  }

  @Override
  void matchChanged(OperatorRow left, OperatorRow pair, RowId key, int sign) {
    next().accept(pair, sign);
  }
}
