package io.pgreflex.store;

import static io.pgreflex.store.StoredText.array;
import static io.pgreflex.store.StoredText.readable;
import static java.util.stream.Collectors.toMap;

import io.pgreflex.event.Event;
import io.pgreflex.postgres.ResultRow;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** All the dead letters of a source, as an operator or an error handler sees them. */
public final class SourceDeadLetters extends SourceRows {
  /** A dead letter in full. */
  public record Details(
      long id,
      String owner,
      DeadLetter.State state,
      boolean replay,
      String reason,
      Instant parkedAt,
      Event event) {}

  /** Selects dead letters by their ids, and by reaction or query. An empty list means any. */
  public record Selection(List<Long> ids, List<String> owners) {}

  private static final String SELECTED =
      " WHERE source = $1 AND ($2::bigint[] = '{}' OR id = ANY ($2))"
          + " AND ($3::text[] = '{}' OR owner = ANY ($3))";

  private final EventCodec codec = new EventCodec();

  SourceDeadLetters(StoreConnection connection, String source) {
    super(connection, source);
  }

  /** The letters with a greater id than {@code after}, oldest first. */
  public List<Details> list(Selection selection, long after, int limit) {
    return details(selection, " AND id > " + after + " ORDER BY id LIMIT " + limit);
  }

  /** For each of these owners, the oldest letter that no error handler has been told of. */
  public List<Details> firstUnreported(Collection<String> owners) {
    return details(
        new Selection(List.of(), List.copyOf(owners)),
        " AND id IN (SELECT min(id) FROM pgreflex.dead_letters"
            + " WHERE source = $1 AND NOT reported GROUP BY owner) ORDER BY id");
  }

  public void markReported(long id) {
    connection.query("UPDATE pgreflex.dead_letters SET reported = true WHERE id = $1", id);
  }

  public Map<DeadLetter.State, Long> count(Selection selection) {
    String sql = "SELECT state, count(*) FROM pgreflex.dead_letters" + SELECTED + " GROUP BY state";
    return run(sql, selection).stream()
        .collect(toMap(row -> DeadLetter.State.valueOf(row.text(0)), row -> row.number(1)));
  }

  /** Asks the host to try the letters again, and returns the ids of those that it will. */
  public List<Long> replay(Selection selection, boolean force) {
    String sql =
        "UPDATE pgreflex.dead_letters SET replay = true"
            + SELECTED
            + " AND owner IN (SELECT id FROM pgreflex.reactions WHERE source = $1)"
            + (force ? "" : " AND state <> 'OVERTAKEN'");
    return changeAndWake(sql, selection).stream().map(row -> row.number(0)).toList();
  }

  /** How many of the letters the host has yet to try again. */
  public long replaysPending(Selection selection) {
    String sql = "SELECT count(*) FROM pgreflex.dead_letters" + SELECTED + " AND replay";
    return run(sql, selection).get(0).number(0);
  }

  /**
   * Deletes letters, and returns the owner of each. Those that only wait are kept unless they are
   * named, and follow once their key is free.
   */
  public List<String> discard(Selection selection) {
    String spared = selection.ids().isEmpty() ? " AND state <> 'WAITING'" : "";
    String sql = "DELETE FROM pgreflex.dead_letters" + SELECTED + spared;
    return changeAndWake(sql, selection).stream().map(row -> row.text(1)).toList();
  }

  private List<ResultRow> changeAndWake(String change, Selection selection) {
    String sql =
        """
        RETURNING id, owner),
          nudged AS (
            UPDATE pgreflex.reactions SET nudges = nudges + 1
            WHERE source = $1 AND id IN (SELECT owner FROM changed))
        SELECT id, owner FROM changed
        """;
    return run("WITH changed AS (" + change + " " + sql, selection);
  }

  private List<Details> details(Selection selection, String rest) {
    String sql =
        """
        SELECT id, owner, state, replay, reason, (extract(epoch FROM parked_at) * 1000)::bigint, event
        FROM pgreflex.dead_letters
        """;
    return run(sql + SELECTED + rest, selection).stream().map(this::details).toList();
  }

  private Details details(ResultRow row) {
    DeadLetter.State state = DeadLetter.State.valueOf(row.text(2));
    String reason = readable(row.text(4));
    Instant parkedAt = Instant.ofEpochMilli(row.number(5));
    Event event = codec.decode(ByteBuffer.wrap(row.bytes(6))).events().get(0);
    return new Details(row.number(0), row.text(1), state, row.isTrue(3), reason, parkedAt, event);
  }

  private List<ResultRow> run(String sql, Selection selection) {
    return query(sql, array(selection.ids()), array(selection.owners()));
  }
}
