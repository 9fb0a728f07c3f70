package io.pgreflex.query.operator;

import io.pgreflex.query.expression.RowError;

/** Receives the rows that an operator leaves out because an expression failed for them. */
public interface RowFailures {
  /** When the row leaves it fails in the same way, and is reported with a sign of -1. */
  void report(OperatorRow row, int sign, RowError error);
}
