package io.pgreflex.store;

import static io.pgreflex.store.StoredText.escaped;
import static io.pgreflex.store.StoredText.readable;

import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.postgres.ResultRow;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One reaction's requests for the rows of its tables and queries: the latest for each. */
public final class Backfills {
  /** A request that was cancelled, or has failed, is done too. */
  public enum State {
    DUE,
    PAUSED,
    DONE
  }

  /**
   * @param label the name of the table, or the id of the query
   * @param number tells this request from earlier ones for the same table
   * @param onDemand whether the operator has asked for it
   * @param where a condition in SQL that the rows must meet
   * @param progress null until the read has begun
   * @param rowsExpected the server's estimate; 0 if it has none
   * @param recorded how many parts of its last chunk are stored. The checkpoint says if they are
   *     delivered
   * @param failure why it ended before its last row; null if it did not
   * @param since null unless release 0.1.0 made the request. A copy from then on has met it
   */
  public record Request(
      long tableKey,
      String label,
      long number,
      State state,
      boolean onDemand,
      @Nullable String where,
      @Nullable String progress,
      long rowsRead,
      long rowsExpected,
      int recorded,
      @Nullable String failure,
      @Nullable Position since) {}

  private static final String OF_REQUEST = " WHERE lineage = $1 AND table_key = $2 AND number = $3";
  private static final String ASK =
      """
      INSERT INTO pgreflex.backfills AS b (lineage, table_key, label, on_demand, condition)
      VALUES ($1, $2, $3, $4, $5)
      ON CONFLICT (lineage, table_key) DO UPDATE SET label = $3, on_demand = $4, condition = $5,
        state = CASE WHEN b.state = 'PAUSED' AND NOT $4 THEN b.state ELSE 'DUE' END,
        number = b.number + 1, since = NULL, progress = NULL, failure = NULL, rows_read = 0,
        rows_expected = 0, recorded = 0""";

  private final StoreConnection connection;
  private final UUID lineage;

  Backfills(StoreConnection connection, UUID lineage) {
    this.connection = connection;
    this.lineage = lineage;
  }

  /** By {@link Relation#tableKey}. */
  public Map<Long, Request> all() {
    String sql =
        """
        SELECT table_key, label, number, state, on_demand, condition, progress, rows_read,
          rows_expected, recorded, since, failure
        FROM pgreflex.backfills WHERE lineage = $1 ORDER BY label""";
    Map<Long, Request> requests = new LinkedHashMap<>();
    connection.list(Backfills::request, sql, lineage).forEach(r -> requests.put(r.tableKey, r));
    return requests;
  }

  /** Asks for these tables from their start, in place of any earlier request. A pause stays. */
  public void ask(Collection<Relation> tables) {
    ask(tables, false, null);
  }

  /** The same for the operator, with a notice to a running host. */
  public void askOnDemand(Collection<Relation> tables, @Nullable String where) {
    ask(tables, true, where == null ? null : escaped(where));
    nudge();
  }

  /** Pauses or resumes a request that is not done, with a notice to a running host. */
  public void set(Request request, State state) {
    update(request, "state = CASE state WHEN 'DONE' THEN state ELSE $4 END", state);
    nudge();
  }

  /** Saves how far a request has come, unless another has taken its place. */
  public void save(Request request, String progress, long read, long expected, int recorded) {
    String set = "progress = $4, rows_read = $5, rows_expected = $6, recorded = $7";
    update(request, set, escaped(progress), read, expected, recorded);
  }

  public void finish(Request request) {
    end(request, null);
  }

  /** Ends a request before its last row, with a notice to a running host. */
  public void abort(Request request, String why) {
    end(request, escaped(why));
    nudge();
  }

  /** The parts of a request's last chunk. */
  public StoredSlices chunk(Request request) {
    return new StoredSlices(
        connection, "backfill_chunks", "lineage, table_key", lineage, request.tableKey);
  }

  private void end(Request request, @Nullable String failure) {
    update(
        request,
        "state = 'DONE', progress = NULL, recorded = 0, failure = coalesce(failure, $4)",
        failure);
    chunk(request).clear();
  }

  private void ask(Collection<Relation> tables, boolean onDemand, @Nullable String where) {
    connection.each(
        tables,
        ASK,
        table -> new Object[] {lineage, table.tableKey(), escaped(table.label()), onDemand, where});
  }

  private void update(Request request, String set, @Nullable Object... values) {
    Stream<Object> key = Stream.of(lineage, request.tableKey, request.number);
    connection.query(
        "UPDATE pgreflex.backfills SET " + set + OF_REQUEST,
        Stream.concat(key, Arrays.stream(values)).toArray());
  }

  private void nudge() {
    connection.query(
        "UPDATE pgreflex.reactions SET nudges = nudges + 1 WHERE lineage = $1", lineage);
  }

  private static Request request(ResultRow row) {
    return new Request(
        row.number(0),
        readable(row.text(1)),
        row.number(2),
        State.valueOf(row.text(3)),
        row.isTrue(4),
        row.textOrNull(5) == null ? null : readable(row.text(5)),
        row.textOrNull(6) == null ? null : readable(row.text(6)),
        row.number(7),
        row.number(8),
        row.integer(9),
        row.textOrNull(11) == null ? null : readable(row.text(11)),
        row.textOrNull(10) == null ? null : row.position(10));
  }
}
