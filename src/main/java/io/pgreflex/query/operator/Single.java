package io.pgreflex.query.operator;

import io.pgreflex.query.state.Id;

/** One row without slots, from which a query starts if it does not start from a table. */
public final class Single extends Operator {
  private static final Row ROW = new Row(new Id(1, 1), new Object[0]);

  private boolean sent;

  @Override
  public void flush() {
    if (!sent) {
      sent = true;
      replay(next());
    }
  }

  @Override
  public void replay(Receiver receiver) {
    receiver.accept(ROW, 1);
  }
}
