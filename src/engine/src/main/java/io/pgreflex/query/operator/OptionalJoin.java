package io.pgreflex.query.operator;

import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.state.RowId;

/** Emits each pair that matches, and each unmatched left row with nulls on its right. */
public final class OptionalJoin extends HashJoin {
  private final OperatorRow nulls;

  public OptionalJoin(JoinCondition condition, ValueStorage values) {
    super(condition, values);
    nulls = new OperatorRow(RowId.ZERO, new Object[condition.right().width()]);
  }

  @Override
  void leftChanged(OperatorRow left, RowId key, int sign, RowReceiver receiver) {
    if (!pairs(left, key, sign, receiver)) {
      receiver.accept(left.joinedTo(nulls), sign);
    }
  }

  @Override
  void matchChanged(OperatorRow left, OperatorRow pair, RowId key, int sign) {
    next().accept(pair, sign);
    if (!hasPair(left, key, pair)) {
      next().accept(left.joinedTo(nulls), -sign);
    }
  }
}
