package io.pgreflex.query.operator;

import io.pgreflex.query.state.RowId;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a set of rows up to date. Every operator holds to this contract:
 *
 * <ul>
 *   <li>No two of its rows have the same id. A row that changes leaves, with exactly the slots that
 *       it entered with, and then enters again.
 *   <li>Within a transaction, rows may come and go in any order. After {@link #flush} the set
 *       depends only on the input's rows and not on their history.
 *   <li>A row for which an expression fails is reported and left out, and nothing else changes.
 *   <li>Its state is in the query's {@link StateStorage}, and nowhere else.
 * </ul>
 */
public abstract class Operator {
  private RowReceiver next = (row, sign) -> {};

  public final void sendTo(RowReceiver receiver) {
    next = receiver;
  }

  /** Called once, unless the operator's state comes from a checkpoint. */
  public void start() {}

  /** Ends a transaction. The inputs have been flushed already. */
  public void flush() {}

  /** Emits each current row, in any order. Call it between transactions. */
  public abstract void replay(RowReceiver receiver);

  final RowReceiver next() {
    return next;
  }

  /** What an index is to hold for one of its rows; null if the index need not change. */
  @Nullable Object indexEntry(OperatorRow row) {
    return row;
  }

  /** The reverse of {@link #indexEntry}. */
  OperatorRow rowOf(Object entry) {
    return (OperatorRow) entry;
  }

  RowId idOf(Object entry) {
    return rowOf(entry).id();
  }
}
