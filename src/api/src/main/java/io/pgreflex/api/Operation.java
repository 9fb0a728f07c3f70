package io.pgreflex.api;

/** What happened to a row. */
public enum Operation {
  INSERT,
  UPDATE,
  DELETE,
  /** Every row of the table was removed at once. The change carries no row. */
  TRUNCATE
}
