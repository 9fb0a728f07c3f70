package io.pgreflex.query.cypher;

/** A piece of a query's text, and where it starts. Lines and columns count from 1. */
public record TextRange(int line, int column, String text) {
  /** The same place with other text, for something that the query implies but does not contain. */
  public TextRange saying(String other) {
    return new TextRange(line, column, other);
  }

  public QueryError error(String problem) {
    return new QueryError("line " + line + ", column " + column + ": " + problem);
  }
}
