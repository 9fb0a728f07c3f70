package io.pgreflex.query.cypher;

/** A mistake in the text of a query. The message starts with its place. */
public final class QueryError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  QueryError(String message) {
    super(message);
  }
}
