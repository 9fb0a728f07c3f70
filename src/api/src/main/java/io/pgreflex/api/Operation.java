package io.pgreflex.api;

/** The kind of change to a row. */
public enum Operation {
  INSERT,
  UPDATE,
  DELETE,
  /** Every row of the table was removed at once. The change carries no row. */
  TRUNCATE
}
