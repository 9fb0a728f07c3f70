package io.pgreflex.store;

import static io.pgreflex.store.StoredText.array;

import io.pgreflex.event.Position;
import java.util.List;

/** The order in which a query over several sources saw their transactions. */
public final class SavedTurns extends SourceRows {
  /** The source with the index {@code member} gave all its transactions up to a position. */
  public record Turn(long number, int member, Position until) {}

  SavedTurns(StoreConnection connection, String source) {
    super(connection, source);
  }

  public List<Turn> all() {
    String sql =
        "SELECT number, member, until FROM pgreflex.turns WHERE source = $1 ORDER BY number";
    return list(row -> new Turn(row.number(0), row.integer(1), row.position(2)), sql);
  }

  public void add(Turn turn) {
    String sql = "INSERT INTO pgreflex.turns VALUES ($1, $2, $3, $4)";
    query(sql, turn.number(), turn.member(), turn.until());
  }

  public void dropBefore(long number, List<Long> except) {
    String sql =
        "DELETE FROM pgreflex.turns WHERE source = $1 AND number < $2 AND number <> ALL ($3)";
    query(sql, number, array(except));
  }
}
