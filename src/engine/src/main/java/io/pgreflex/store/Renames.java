package io.pgreflex.store;

import static java.util.stream.Collectors.joining;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Moves saved state to a new id. The caller holds the lease, and runs it in a transaction. */
public final class Renames extends SourceRows {
  /** In place of a reaction's id, for the name that a query's stored events carry. */
  public static final String EVENTS = "";

  private static final List<String> TABLES_BY_SOURCE =
      List.of(
          "queries",
          "query_chunks",
          "query_names",
          "reactions",
          "dead_letters",
          "pauses",
          "turns",
          "shared_positions",
          "clock_readings",
          "siblings");

  Renames(StoreConnection connection, String source) {
    super(connection, source);
  }

  /** Gives this source all the state of another id. See {@link SavedEntries.SourceRow#members}. */
  public void renameSource(String old, List<String> members) {
    // A start that got nowhere may have left an empty row.
    query("DELETE FROM pgreflex.sources WHERE id = $1");
    query("DELETE FROM pgreflex.pauses WHERE source = $1");
    connection.query("DELETE FROM pgreflex.status WHERE source = $1", old);
    // In one statement, at whose end the foreign keys hold again.
    String others =
        TABLES_BY_SOURCE.stream()
            .map("%1$s AS (UPDATE pgreflex.%1$s SET source = $1 WHERE source = $2)"::formatted)
            .collect(joining(", ", "WITH ", " "));
    String sql =
        "UPDATE pgreflex.sources SET id = $1, first_id = coalesce(first_id, id), members = $3";
    query(others + sql + " WHERE id = $2", old, String.join(" ", members));
    query("UPDATE pgreflex.definitions SET config = $1 WHERE config = $2", old);
    query("UPDATE pgreflex.sources SET keeper = $1 WHERE keeper = $2", old);
    feed(old, source);
  }

  /** Waits for another host that is moving this source's state to a new id. */
  public void awaitOthers() {
    query("SELECT FROM pgreflex.sources WHERE id = $1 FOR SHARE");
  }

  /** Whether the source's state came from another id. */
  public boolean hasRenamedSource() {
    return exists("SELECT FROM pgreflex.sources WHERE id = $1 AND first_id IS NOT NULL");
  }

  public void renameQuery(String old, String id) {
    query(
        """
        WITH chunks AS (UPDATE pgreflex.query_chunks SET query = $3 WHERE source = $1 AND query = $2)
        UPDATE pgreflex.queries SET id = $3 WHERE source = $1 AND id = $2""",
        old,
        id);
    query(
        """
        INSERT INTO pgreflex.query_names
        SELECT $1, $2, '', $2 UNION ALL SELECT source, $2, id, $2 FROM pgreflex.reactions
        WHERE source = $1 AND $2 = ANY (string_to_array(feeds || ' ' || former_feeds, ' '))
        ON CONFLICT DO NOTHING""",
        old);
    query("DELETE FROM pgreflex.query_names WHERE source = $1 AND query = $2", id);
    replace("query_names", "query", old, id);
    replace("dead_letters", "owner", old, id);
    feed(old, id);
  }

  public void renameReaction(String old, String id) {
    replace("reactions", "id", old, id);
    replace("query_names", "reaction", old, id);
    replace("dead_letters", "owner", old, id);
    replace("pauses", "id", old, id);
  }

  /** Keeps the events of a new query apart from those of a renamed one that had its id. */
  public void avoidNameClash(String query) {
    query(
        """
        INSERT INTO pgreflex.query_names SELECT $1, $2, '', $2 || '#' || gen_random_uuid()
        FROM pgreflex.query_names WHERE source = $1 AND reaction = '' AND name = $2
        ON CONFLICT DO NOTHING""",
        query);
  }

  /**
   * By query, the name that it goes by for a reaction, where that is not its id.
   *
   * @param reaction an id, or {@link #EVENTS}
   */
  public Map<String, String> queryNames(String reaction) {
    Map<String, String> names = new HashMap<>();
    String sql = "SELECT query, name FROM pgreflex.query_names WHERE source = $1 AND reaction = $2";
    query(sql, reaction).forEach(row -> names.put(row.text(0), row.text(1)));
    return names;
  }

  private void feed(String old, String id) {
    String set = "%1$s = array_to_string(array_replace(string_to_array(%1$s, ' '), $2, $3), ' ')";
    String lists = set.formatted("feeds") + ", " + set.formatted("former_feeds");
    query("UPDATE pgreflex.reactions SET " + lists + " WHERE source = $1", old, id);
    replace("missed_changes", "feed", old, id);
    replace("pauses", "id", old, id);
  }

  private void replace(String table, String column, String old, String id) {
    String sql = "UPDATE pgreflex.%1$s SET %2$s = $3 WHERE source = $1 AND %2$s = $2";
    query(sql.formatted(table, column), old, id);
  }
}
