package io.pgreflex.store;

import static io.pgreflex.store.StoredText.storable;
import static java.util.stream.Collectors.joining;

import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Records what a source's entries are, which have left the config, and which are to go. */
public final class SavedIdentities extends SourceRows {
  private static final List<String> TABLES = List.of("pgreflex.reactions", "pgreflex.queries");

  SavedIdentities(StoreConnection connection, String source) {
    super(connection, source);
  }

  /** The entries of all sources in this database. */
  public SavedEntries entries() {
    return SavedEntries.read(connection);
  }

  public void rememberSource(
      @Nullable String config, List<String> databases, List<String> tracked) {
    String sql =
        "UPDATE pgreflex.sources SET config = $2, databases = $3, tracked = $4 WHERE id = $1";
    query(sql, config, lines(databases), lines(tracked));
  }

  /** Saves, by the id of each other source of the config, the database that keeps its state. */
  public void rememberSiblings(Map<String, String> states) {
    connection.each(
        states.entrySet(),
        """
        INSERT INTO pgreflex.siblings SELECT id, $2, $3 FROM pgreflex.sources WHERE id = $1
        ON CONFLICT (source, id) DO UPDATE SET state = excluded.state""",
        sibling -> new Object[] {source, sibling.getKey(), storable(sibling.getValue())});
  }

  public void forgetSibling(String id) {
    query("DELETE FROM pgreflex.siblings" + OF_ID, id);
  }

  /** Notes that the reaction is in the config. An empty target keeps the one that is known. */
  public void rememberReaction(
      String id,
      String target,
      long backlogLimit,
      boolean ignoresOwnWrites,
      Set<String> formerFeeds,
      List<String> untracked) {
    query(
        """
        UPDATE pgreflex.reactions SET orphaned = false, overflowed = false, backlog_limit = $4,
          target = coalesce(nullif($3, ''), target), former_feeds = $5, ignores_own_writes = $6,
          untracked = $7,
          left_targets = array_remove(
            CASE WHEN $3 NOT IN ('', target) THEN left_targets || target ELSE left_targets END, $3),
          bypassed_targets = array_remove(bypassed_targets, $3)
        """
            + OF_ID,
        id,
        storable(target),
        backlogLimit,
        String.join(" ", formerFeeds),
        ignoresOwnWrites,
        lines(untracked));
  }

  public void setUnfilled(String id) {
    query("UPDATE pgreflex.reactions SET unfilled = true" + OF_ID, id);
  }

  /** Notes that the reaction has delivered events which its earlier targets will never get. */
  public void bypassEarlierTargets(String id) {
    String change = "bypassed_targets = bypassed_targets || left_targets, left_targets = '{}'";
    query("UPDATE pgreflex.reactions SET " + change + OF_ID + " AND left_targets <> '{}'", id);
  }

  /** The id is that of a reaction or a query. */
  public void setOrphaned(String id, boolean orphaned) {
    for (String table : TABLES) {
      query("UPDATE " + table + " SET orphaned = $3" + OF_ID, id, orphaned);
    }
  }

  /** A standby asks for the lease, if its holder is stopped and these are the saved databases. */
  public void wantLease(List<String> databases) {
    query(
        """
        UPDATE pgreflex.sources SET wanted_at = now() WHERE id = $1 AND databases = $2 AND EXISTS (
          SELECT FROM pgreflex.status WHERE source = $1 AND kind = 'source' AND state = 'stopped')""",
        lines(databases));
  }

  /** Whether a standby wants the lease, for the saved databases, which are not these. */
  public boolean isLeaseWanted(List<String> databases) {
    String sql =
        """
        SELECT FROM pgreflex.sources
        WHERE id = $1 AND databases <> $2 AND abs(extract(epoch FROM now() - wanted_at)) < 5""";
    return exists(sql, lines(databases));
  }

  /** Notes that the backlog of an orphaned reaction takes no more. */
  public void setOverflowed(String id) {
    query("UPDATE pgreflex.reactions SET overflowed = true" + OF_ID, id);
  }

  /** Asks for a reaction or a query to be removed by whoever holds the lease. */
  public void askToForget(String id) {
    for (String table : TABLES) {
      query("UPDATE " + table + " SET forgotten = true" + OF_ID, id);
    }
  }

  /** The ids that {@link #removeForgotten} has yet to remove. */
  public List<String> forgotten() {
    String select = "SELECT id FROM %s WHERE source = $1 AND forgotten";
    return texts(TABLES.stream().map(select::formatted).collect(joining(" UNION ")));
  }

  public void removeForgotten() {
    forgotten().forEach(id -> connection.transaction(() -> remove(id)));
  }

  private void remove(String id) {
    for (String table : List.of("pgreflex.reactions", "pgreflex.queries", "pgreflex.pauses")) {
      query("DELETE FROM " + table + OF_ID, id);
    }
    query("DELETE FROM pgreflex.dead_letters WHERE source = $1 AND owner = $2", id);
    query("DELETE FROM pgreflex.query_names WHERE source = $1 AND $2 IN (query, reaction)", id);
    query(
        """
        UPDATE pgreflex.reactions SET
          feeds = array_to_string(array_remove(string_to_array(feeds, ' '), $2), ' '),
          former_feeds = array_to_string(array_remove(string_to_array(former_feeds, ' '), $2), ' ')
        WHERE source = $1""",
        id);
  }

  private static String lines(List<String> items) {
    return items.stream().map(StoredText::storable).collect(joining("\n"));
  }
}
