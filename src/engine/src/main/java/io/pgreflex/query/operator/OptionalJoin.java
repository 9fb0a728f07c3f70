package io.pgreflex.query.operator;

import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.query.state.RowId;

/** Each pair that matches, and each left row without a match with nulls on its right. */
public final class OptionalJoin extends HashJoin {
  private final OperatorRow nulls;

  public OptionalJoin(JoinCondition pairing, QueryMemory memory) {
    super(pairing, memory);
    nulls = new OperatorRow(RowId.ZERO, new Object[pairing.right().width()]);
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
