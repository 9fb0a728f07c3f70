package io.pgreflex.store;

import static io.pgreflex.store.StoredText.readable;
import static io.pgreflex.store.StoredText.storable;

import java.util.List;

/** What the active host says of itself, for commands that run elsewhere. */
public final class SavedStatus {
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

  private final StoreConnection connection;
  private final String source;

  SavedStatus(StoreConnection connection, String source) {
    this.connection = connection;
    this.source = source;
  }

  public void post(List<Line> lines) {
    connection.transaction(
        () -> {
          connection.query("DELETE FROM pgreflex.status WHERE source = $1", source);
          connection.each(
              lines,
              "INSERT INTO pgreflex.status VALUES ($1, $2, $3, $4, $5, $6, $7)",
              line ->
                  new Object[] {
                    source,
                    line.kind(),
                    line.id(),
                    line.state(),
                    line.behindSince(),
                    storable(line.detail()),
                    storable(line.lastError())
                  });
        });
  }

  public List<Line> read() {
    String sql =
        "SELECT kind, id, state, behind_since, detail, last_error FROM pgreflex.status WHERE source = $1";
    return connection.query(sql, source).stream()
        .map(
            row ->
                new Line(
                    row.text(0),
                    row.text(1),
                    row.text(2),
                    row.number(3),
                    readable(row.text(4)),
                    readable(row.text(5))))
        .toList();
  }
}
