package io.pgreflex.query.operator;

import io.pgreflex.query.state.Id;
import io.pgreflex.query.state.Memory;

/** Each pair of a left and a right row that match. */
public final class InnerJoin extends HashJoin {
  public InnerJoin(Pairing pairing, Memory memory) {
    super(pairing, memory);
  }

  @Override
  void leftChanged(Row left, Id key, int sign, Receiver receiver) {
    pairs(left, key, sign, receiver);
  }

  @Override
  void matchChanged(Row left, Row pair, Id key, int sign) {
    next().accept(pair, sign);
  }
}
