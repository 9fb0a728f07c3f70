package io.pgreflex.store;

import static io.pgreflex.store.StoredText.escaped;
import static io.pgreflex.store.StoredText.readable;

import io.pgreflex.fault.TableVerdict;
import io.pgreflex.postgres.RecordJson;
import io.pgreflex.postgres.ResultRow;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The latest verification of each query and reaction of a source. */
public final class Verifications extends SourceRows {
  /**
   * With {@code repair}, what differs is mended, and then compared again by a request without it.
   */
  public record Request(String entry, long number, boolean repair) {}

  /**
   * @param rowsDone how many have been compared so far
   * @param idleSeconds since it was asked for, or a host last worked on it
   * @param endedAt when {@code found} was found; null if nothing has been yet
   * @param repaired what differed before the repair, if one was asked for
   */
  public record Latest(
      Request request,
      boolean due,
      long rowsDone,
      long idleSeconds,
      @Nullable Instant endedAt,
      List<TableVerdict> found,
      List<TableVerdict> repaired) {}

  private static final String OF_REQUEST =
      " WHERE source = $1 AND entry = $2 AND number = $3 AND repair = $4 AND due";

  Verifications(StoreConnection connection, String source) {
    super(connection, source);
  }

  /** By entry. */
  public Map<String, Latest> all() {
    String sql =
        """
    SELECT entry, number, repair, due, rows_done, extract(epoch FROM now() - touched_at)::bigint,
      extract(epoch FROM ended_at)::bigint, found, repaired
    FROM pgreflex.verifications WHERE source = $1""";
    return list(Verifications::latest, sql).stream()
        .collect(Collectors.toMap(each -> each.request.entry, each -> each));
  }

  public List<Request> due() {
    return list(
        Verifications::request,
        "SELECT entry, number, repair FROM pgreflex.verifications WHERE source = $1 AND due");
  }

  /** Takes the place of any earlier request. */
  public void ask(String entry, boolean repair) {
    query(
        """
    INSERT INTO pgreflex.verifications AS v (source, entry, repair) VALUES ($1, $2, $3)
    ON CONFLICT (source, entry) DO UPDATE SET number = v.number + 1, repair = $3 OR v.due AND v.repair,
      due = true, rows_done = 0, touched_at = now(), repaired = '[]'""",
        entry,
        repair);
  }

  public void progress(Request request, long rows) {
    update(request, "rows_done = $5", rows);
  }

  public void finish(Request request, List<TableVerdict> tables) {
    boolean repaired = request.repair && tables.stream().anyMatch(table -> table.differences() > 0);
    update(
        request,
        repaired
            ? "repair = false, rows_done = 0, repaired = $5"
            : "due = false, ended_at = now(), found = $5",
        escaped(RecordJson.write(tables)));
  }

  private void update(Request request, String set, Object value) {
    query(
        "UPDATE pgreflex.verifications SET touched_at = now(), " + set + OF_REQUEST,
        request.entry,
        request.number,
        request.repair,
        value);
  }

  private static Request request(ResultRow row) {
    return new Request(row.text(0), row.number(1), row.isTrue(2));
  }

  private static Latest latest(ResultRow row) {
    Instant ended = row.textOrNull(6) == null ? null : Instant.ofEpochSecond(row.number(6));
    return new Latest(
        request(row),
        row.isTrue(3),
        row.number(4),
        row.number(5),
        ended,
        tables(row.text(7)),
        tables(row.text(8)));
  }

  private static List<TableVerdict> tables(String json) {
    return List.of(RecordJson.read(readable(json), TableVerdict[].class));
  }
}
