package io.pgreflex.query.operator;

import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.state.RowId;

/** Emits each left row, with one more slot that says whether any right row matches it. */
public final class ExistsJoin extends HashJoin {
  public ExistsJoin(JoinCondition condition, ValueStorage values) {
    super(condition, values);
  }

  @Override
  void leftChanged(OperatorRow left, RowId key, int sign, RowReceiver receiver) {
    // Stopping at the first match would make the reported failures depend on hash order.
    boolean exists =
        condition.keysSuffice()
            ? hasPair(left, key, null)
            : pairs(left, key, sign, (pair, s) -> {});
    receiver.accept(left.with(exists), sign);
  }

  @Override
  void matchChanged(OperatorRow left, OperatorRow pair, RowId key, int sign) {
    if (!hasPair(left, key, pair)) {
      next().accept(left.with(sign < 0), -1);
      next().accept(left.with(sign > 0), 1);
    }
  }
}
