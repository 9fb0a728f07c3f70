package io.pgreflex.store;

import static io.pgreflex.store.StoredText.readable;
import static io.pgreflex.store.StoredText.storable;

import io.pgreflex.fault.MissedChangesMark;
import io.pgreflex.postgres.ResultRow;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;

/**
 * Which reactions of a source have missed changes. The mark stays until the reaction is refilled or
 * the operator acknowledges it. A reaction that mirrors what it follows is refilled by the next
 * run.
 */
public final class MissedChanges extends SourceRows {
  private static final Logger LOG = Logger.getLogger(MissedChanges.class);

  private static final String MARK =
      """
      INSERT INTO pgreflex.missed_changes (source, reaction, feed, cause)
      SELECT source, id, unnest(%s), $2 FROM pgreflex.reactions WHERE source = $1 AND %s
      ON CONFLICT (source, reaction, feed) DO UPDATE SET cause = excluded.cause, report = excluded.report
      WHERE missed_changes.cause <> excluded.cause
      RETURNING reaction
      """;
  private static final String OF_REACTION =
      " FROM pgreflex.missed_changes WHERE source = $1 AND reaction = $2";
  private static final String ITS_FEEDS =
      "string_to_array(coalesce(nullif(feeds, ''), source), ' ')";

  /** A mark that an error handler is yet to be told of. */
  public record Unreported(long id, String reaction, String cause) {}

  MissedChanges(StoreConnection connection, String source) {
    super(connection, source);
  }

  /** Marks a reaction for all that it follows on this source. The cause is in whole sentences. */
  public void mark(String reaction, String cause) {
    log(texts(MARK.formatted(ITS_FEEDS, "id = $3"), storable(cause), reaction), cause);
  }

  /** Marks a reaction for one feed: the source itself, or a query. */
  public void mark(String reaction, String feed, String cause) {
    String sql = MARK.formatted("ARRAY[$4::text]", "id = $3");
    log(texts(sql, storable(cause), reaction, feed), cause);
  }

  /** Marks every reaction of the source. */
  public void markAll(String cause) {
    log(texts(MARK.formatted(ITS_FEEDS, "true"), storable(cause)), cause);
  }

  /** The marks by reaction. */
  public Map<String, MissedChangesMark> all() {
    String sql =
        """
        SELECT reaction, extract(epoch FROM since)::bigint, cause FROM pgreflex.missed_changes
        WHERE source = $1 ORDER BY since, feed
        """;
    Map<String, MissedChangesMark> marks = new HashMap<>();
    for (ResultRow row : query(sql)) {
      Instant since = Instant.ofEpochSecond(row.number(1));
      MissedChangesMark missed = new MissedChangesMark(since, readable(row.text(2)));
      marks.merge(row.text(0), missed, MissedChangesMark::and);
    }
    return marks;
  }

  public Optional<Unreported> firstUnreported(Collection<String> reactions) {
    String sql =
        "SELECT report, reaction, cause FROM pgreflex.missed_changes WHERE source = $1 AND reaction = ANY ($2::text[]) AND report IS NOT NULL ORDER BY report LIMIT 1";
    return list(
            row -> new Unreported(row.number(0), row.text(1), readable(row.text(2))),
            sql,
            StoredText.array(reactions))
        .stream()
        .findFirst();
  }

  /** One report serves all the reaction's feeds that were marked for the same cause. */
  public void markReported(long id) {
    query(
        """
    UPDATE pgreflex.missed_changes SET report = NULL WHERE source = $1
    AND (reaction, cause) IN (SELECT reaction, cause FROM pgreflex.missed_changes WHERE report = $2)""",
        id);
  }

  /** The feeds of which a reaction has missed changes. */
  public Set<String> feedsOf(String reaction) {
    return Set.copyOf(texts("SELECT feed" + OF_REACTION, reaction));
  }

  /** Call it in the transaction that makes the refill of this feed certain. */
  public void refilled(String reaction, String feed) {
    query("DELETE" + OF_REACTION + " AND feed = $3", reaction, feed);
  }

  /** Removes a reaction's mark, and returns whether it had one. */
  public boolean acknowledge(String reaction) {
    return exists("DELETE" + OF_REACTION + " RETURNING feed", reaction);
  }

  private static void log(List<String> marked, String cause) {
    marked.stream()
        .distinct()
        .forEach(reaction -> LOG.warnf("Reaction %s has missed changes. %s", reaction, cause));
  }
}
