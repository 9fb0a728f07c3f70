package io.pgreflex.store;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.postgres.ResultRow;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/** The reactions that follow a source or its queries, and how far each has come. */
public final class SavedReactions extends SourceRows {
  /**
   * One reaction.
   *
   * @param feeds the source and the queries that it followed when it last ran
   * @param paused whether it is, or one of its queries
   * @param afresh whether the operator has asked for it to start again as if it were new
   * @param nudges changes whenever the operator has done something to its dead letters or backfills
   */
  public record Entry(
      String id, UUID lineage, Set<String> feeds, boolean paused, boolean afresh, long nudges) {}

  SavedReactions(StoreConnection connection, String source) {
    super(connection, source);
  }

  public Map<String, Entry> all() {
    Map<String, Entry> entries = new LinkedHashMap<>();
    String sql =
        """
        SELECT id, lineage, feeds,
          EXISTS (
            SELECT FROM pgreflex.pauses p WHERE p.source = $1 AND p.id <> $1
              AND (p.id = r.id OR p.id = ANY (string_to_array(r.feeds, ' ')))),
          afresh, nudges
        FROM pgreflex.reactions r WHERE source = $1
        """;
    for (ResultRow row : query(sql)) {
      Set<String> feeds = row.text(2).isEmpty() ? Set.of() : Set.of(row.text(2).split(" "));
      UUID lineage = UUID.fromString(row.text(1));
      String id = row.text(0);
      entries.put(id, new Entry(id, lineage, feeds, row.isTrue(3), row.isTrue(4), row.number(5)));
    }
    return entries;
  }

  /** Adds the reaction if it is new, and returns its lineage. */
  public UUID follow(String id, Set<String> feeds) {
    String sql =
        """
        INSERT INTO pgreflex.reactions (source, id, feeds) VALUES ($1, $2, $3)
        ON CONFLICT (source, id) DO UPDATE SET feeds = excluded.feeds RETURNING lineage
        """;
    return UUID.fromString(query(sql, id, String.join(" ", feeds)).get(0).text(0));
  }

  /** Removes it with its checkpoint and its backlog. */
  public void remove(String id) {
    query("DELETE FROM pgreflex.reactions" + OF_ID, id);
    new Pauses(connection, source).set(id, false);
  }

  /** Returns whether the reaction is known. */
  public boolean askAfresh(String id) {
    return exists("UPDATE pgreflex.reactions SET afresh = true" + OF_ID + " RETURNING id", id);
  }

  public List<CheckpointMark> marks(UUID lineage) {
    String sql = "SELECT scope, position FROM pgreflex.marks WHERE lineage = $1";
    return connection.list(row -> CheckpointMark.of(row.text(0), row.text(1)), sql, lineage);
  }

  public void saveMarks(UUID lineage, Collection<CheckpointMark> marks) {
    connection.each(
        marks,
        """
        INSERT INTO pgreflex.marks AS m VALUES ($1, $2, $3)
        ON CONFLICT (lineage, scope) DO UPDATE SET position = greatest(m.position, excluded.position)
        """,
        mark -> new Object[] {lineage, mark.scope(), mark.stored()});
  }

  public void removeMark(UUID lineage, String scope) {
    connection.query(
        "DELETE FROM pgreflex.marks WHERE lineage = $1 AND scope = $2", lineage, scope);
  }
}
