package io.pgreflex.query.operator;

import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.query.state.RowId;

/** Each left row, with one more slot that says whether any right row matches it. */
public final class ExistsJoin extends HashJoin {
  public ExistsJoin(JoinCondition pairing, QueryMemory memory) {
    super(pairing, memory);
  }

  @Override
  void leftChanged(OperatorRow left, RowId key, int sign, RowReceiver receiver) {
    // Stopping at the first match would make it a matter of chance which failures are reported.
    boolean exists =
        pairing.keysSuffice() ? hasPair(left, key, null) : pairs(left, key, sign, (pair, s) -> {});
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
