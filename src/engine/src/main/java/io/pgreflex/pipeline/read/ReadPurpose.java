package io.pgreflex.pipeline.read;

/** Why a table is read, which decides what happens to its changes meanwhile. */
public enum ReadPurpose {
  /** A follower that holds no rows is to get each row once, and only then that row's changes. */
  FIRST_COPY,
  /** The same after a TRUNCATE, for a follower that holds rows but cannot list them. */
  REFILL,
  /** A kept table applies all changes, and compares each chunk with what it has. */
  KEPT_TABLE,
  /** So does a query. */
  QUERY,
  /** A kept table has another key than the source, so it takes no change until it is replaced. */
  REPLACEMENT,
  /** The rows are sent again among the changes. */
  REPEAT;

  /** Whether the changes of a row are left out until the row itself has been given. */
  boolean withholds(boolean ordered) {
    // A query takes the rows of an unordered table as they arrive, before its snapshot's turn.
    return this == QUERY ? !ordered : this != KEPT_TABLE && this != REPEAT;
  }

  /** Whether the rows follow a TRUNCATE. */
  boolean clears(boolean ordered) {
    return this == REFILL
        || this == REPLACEMENT
        || (!ordered && (this == KEPT_TABLE || this == QUERY));
  }
}
