package io.pgreflex.store;

import io.pgreflex.fault.MissedChangesMark;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The figures that the store has on one source. Anyone may read them without the lease.
 *
 * @param lines what the active host last posted; empty if no host is active
 * @param backlogs by reaction, for those that have one
 * @param deadLetters by reaction or query, for those that have any
 * @param missedChanges by reaction, for those that have missed any
 * @param verifications by reaction or query, for those that have had one
 */
public record StoredFigures(
    List<SavedStatus.Line> lines,
    Map<String, Size> backlogs,
    Map<String, Long> deadLetters,
    Map<String, MissedChangesMark> missedChanges,
    Map<String, Verifications.Latest> verifications) {
  private static final String BACKLOGS =
      """
      SELECT id, sum(events), sum(length(data))
      FROM pgreflex.reactions JOIN pgreflex.backlog USING (lineage) WHERE source = $1 GROUP BY id
      """;
  private static final String LETTERS =
      "SELECT owner, count(*) FROM pgreflex.dead_letters WHERE source = $1 GROUP BY owner";

  /** The size of a backlog. */
  public record Size(long events, long bytes) {}

  /**
   * Empty where no host has ever run.
   *
   * @param withLines false spares the queries, for the active host itself
   */
  public static Optional<StoredFigures> read(Session session, String source, boolean withLines) {
    StoreConnection connection = new StoreConnection(session);
    int version = Migrations.version(connection);
    if (version == 0) {
      return Optional.empty();
    }
    Map<String, Size> backlogs = new HashMap<>();
    for (ResultRow row : session.query(BACKLOGS, source)) {
      backlogs.put(row.text(0), new Size(row.number(1), row.number(2)));
    }
    Map<String, Long> letters = new HashMap<>();
    session.query(LETTERS, source).forEach(row -> letters.put(row.text(0), row.number(1)));
    boolean active = withLines && new Lease(connection, source).isHeld();
    List<SavedStatus.Line> lines = active ? new SavedStatus(connection, source).read() : List.of();
    Map<String, MissedChangesMark> missed =
        version == 1 ? Map.of() : new MissedChanges(connection, source).all();
    Map<String, Verifications.Latest> verified =
        version < 4 ? Map.of() : new Verifications(connection, source).all();
    return Optional.of(new StoredFigures(lines, backlogs, letters, missed, verified));
  }
}
