package io.pgreflex.query.operator;

/** Receives the changes of an operator's output. */
public interface RowReceiver {
  /** The sign is 1 for a row that enters, and -1 for one that leaves. */
  void accept(OperatorRow row, int sign);
}
