package io.pgreflex.store;

import static io.pgreflex.store.StoredText.readable;
import static io.pgreflex.store.StoredText.storable;

import io.pgreflex.postgres.ResultRow;
import java.util.List;

/** The status that the active host publishes, for commands that run elsewhere. */
public final class SavedStatus extends SourceRows {
  /**
   * The state of one source, query or reaction.
   *
   * @param behindSince the commit time, in microseconds, of what it is working on; 0 if nothing
   */
  public record Line(
      String kind, String id, String state, long behindSince, String detail, String lastError) {
    /** The state to show, given its source's line: nothing runs while its source does not. */
    public String stateUnder(Line source) {
      return state.equals("running") && !source.state.equals("running") ? "waiting" : state;
    }
  }

  SavedStatus(StoreConnection connection, String source) {
    super(connection, source);
  }

  public void post(List<Line> lines) {
    String insert = "INSERT INTO pgreflex.status VALUES ($1, $2, $3, $4, $5, $6, $7)";
    connection.transaction(
        () -> {
          query("DELETE FROM pgreflex.status WHERE source = $1");
          connection.each(lines, insert, this::values);
        });
  }

  public List<Line> read() {
    String sql =
        "SELECT kind, id, state, behind_since, detail, last_error FROM pgreflex.status WHERE source = $1";
    return list(SavedStatus::line, sql);
  }

  private Object[] values(Line line) {
    String detail = storable(line.detail);
    String error = storable(line.lastError);
    return new Object[] {source, line.kind, line.id, line.state, line.behindSince, detail, error};
  }

  private static Line line(ResultRow row) {
    String detail = readable(row.text(4));
    String error = readable(row.text(5));
    return new Line(row.text(0), row.text(1), row.text(2), row.number(3), detail, error);
  }
}
