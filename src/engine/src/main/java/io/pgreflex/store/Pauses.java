package io.pgreflex.store;

import java.util.Set;
import java.util.stream.Collectors;

/** What the operator has paused: a source itself, or some of its queries and reactions. */
public final class Pauses {
  private static final String RESUME =
      """
      WITH resumed AS (DELETE FROM pgreflex.pauses WHERE source = $1 AND id = $2)
      UPDATE pgreflex.reactions SET nudges = nudges + 1 WHERE source = $1 AND id = $2
      """;

  private final StoreConnection connection;
  private final String source;

  Pauses(StoreConnection connection, String source) {
    this.connection = connection;
    this.source = source;
  }

  public Set<String> all() {
    return connection.query("SELECT id FROM pgreflex.pauses WHERE source = $1", source).stream()
        .map(row -> row.text(0))
        .collect(Collectors.toSet());
  }

  /** Resuming a reaction also wakes it, in case it has stopped itself. */
  public void set(String id, boolean paused) {
    connection.query(
        paused ? "INSERT INTO pgreflex.pauses VALUES ($1, $2) ON CONFLICT DO NOTHING" : RESUME,
        source,
        id);
  }
}
