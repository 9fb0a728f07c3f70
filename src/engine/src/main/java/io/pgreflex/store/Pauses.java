package io.pgreflex.store;

import java.util.Set;

/** The ids that the operator has paused: a source itself, or some of its queries and reactions. */
public final class Pauses extends SourceRows {
  private static final String RESUME =
      """
      WITH resumed AS (DELETE FROM pgreflex.pauses WHERE source = $1 AND id = $2)
      UPDATE pgreflex.reactions SET nudges = nudges + 1 WHERE source = $1 AND id = $2
      """;

  Pauses(StoreConnection connection, String source) {
    super(connection, source);
  }

  public Set<String> all() {
    return Set.copyOf(texts("SELECT id FROM pgreflex.pauses WHERE source = $1"));
  }

  /** Resuming a reaction also wakes it, in case it has stopped itself. */
  public void set(String id, boolean paused) {
    query(
        paused ? "INSERT INTO pgreflex.pauses VALUES ($1, $2) ON CONFLICT DO NOTHING" : RESUME, id);
  }
}
