package io.pgreflex.query.operator;

import io.pgreflex.query.state.Id;
import io.pgreflex.query.state.Memory;

/** Each pair that matches, and each left row without a match with nulls on its right. */
public final class OptionalJoin extends HashJoin {
  private final Row nulls;

  public OptionalJoin(Pairing pairing, Memory memory) {
    super(pairing, memory);
    nulls = new Row(Id.ZERO, new Object[pairing.right().width()]);
  }

  @Override
  void leftChanged(Row left, Id key, int sign, Receiver receiver) {
    if (!pairs(left, key, sign, receiver)) {
      receiver.accept(left.joinedTo(nulls), sign);
    }
  }

  @Override
  void matchChanged(Row left, Row pair, Id key, int sign) {
    next().accept(pair, sign);
    if (!hasPair(left, key, pair)) {
      next().accept(left.joinedTo(nulls), -sign);
    }
  }
}
