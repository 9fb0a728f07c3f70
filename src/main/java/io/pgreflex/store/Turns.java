package io.pgreflex.store;

import io.pgreflex.event.Position;
import java.util.List;

/** The order in which a query over several sources saw their transactions. */
public final class Turns {
  /**
   * One source gave all its transactions up to a position.
   *
   * @param member the source's index
   * @param fused whether they count as one transaction
   */
  public record Turn(long number, int member, Position until, boolean fused) {}

  private final Link link;
  private final String source;

  Turns(Link link, String source) {
    this.link = link;
    this.source = source;
  }

  public List<Turn> all() {
    String sql =
        "SELECT number, member, until, fused FROM pgreflex.turns WHERE source = $1 ORDER BY number";
    return link.query(sql, source).stream()
        .map(row -> new Turn(row.number(0), (int) row.number(1), row.position(2), row.isTrue(3)))
        .toList();
  }

  public void add(Turn turn) {
    link.query(
        "INSERT INTO pgreflex.turns VALUES ($1, $2, $3, $4, $5)",
        source,
        turn.number(),
        turn.member(),
        turn.until(),
        turn.fused());
  }

  /** Drops the turns before this one, except each member's last, which says where it goes on. */
  public void dropBefore(long number) {
    link.query(
        """
        DELETE FROM pgreflex.turns WHERE source = $1 AND number < $2 AND number NOT IN (
          SELECT max(number) FROM pgreflex.turns WHERE source = $1 AND number < $2 GROUP BY member)
        """,
        source,
        number);
  }
}
