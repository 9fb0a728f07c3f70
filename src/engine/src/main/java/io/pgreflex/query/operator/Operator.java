package io.pgreflex.query.operator;

/**
 * Keeps a set of rows up to date. Every operator holds to this contract:
 *
 * <ul>
 *   <li>No two of its rows have the same id. A row that changes leaves, with exactly the slots that
 *       it entered with, and then enters again.
 *   <li>Within a transaction, rows may come and go in any order. After {@link #flush} the set
 *       depends only on the input's rows and not on their history.
 *   <li>A row for which an expression fails is reported and left out, and nothing else changes.
 * </ul>
 */
public abstract class Operator {
  private RowReceiver next = (row, sign) -> {};

  public final void sendTo(RowReceiver receiver) {
    next = receiver;
  }

  /** Ends a transaction. The inputs have been flushed already. */
  public void flush() {}

  /** Emits each current row, in any order. Call it between transactions. */
  public abstract void replay(RowReceiver receiver);

  final RowReceiver next() {
    return next;
  }
}
