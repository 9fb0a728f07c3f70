package io.pgreflex.store;

import static io.pgreflex.store.StoredText.array;

import io.pgreflex.event.Position;
import java.util.List;

/** The times that a source's queries were given, as far as its log does not tell them. */
public final class ClockReadings extends SourceRows {
  /**
   * The time of one transaction.
   *
   * @param limit the latest commit time that is believed, from here to the next reading
   * @param tick whether the transaction is a made-up one, which only moves the clock
   */
  public record Reading(Position position, long micros, long limit, boolean tick) {}

  // The last one before the saved position still holds for what follows it.
  private static final String DROP_PASSED =
      """
      DELETE FROM pgreflex.clock_readings WHERE source = $1 AND position < (
        SELECT max(position) FROM pgreflex.clock_readings
        WHERE source = $1 AND position < (SELECT position FROM pgreflex.sources WHERE id = $1))
      """;

  ClockReadings(StoreConnection connection, String source) {
    super(connection, source);
  }

  /** In the order of their positions. */
  public List<Reading> all() {
    String sql =
        """
        SELECT position, micros, limit_micros, tick FROM pgreflex.clock_readings
        WHERE source = $1 ORDER BY position
        """;
    return list(
        row -> new Reading(row.position(0), row.number(1), row.number(2), row.isTrue(3)), sql);
  }

  /** Also drops those that no replay can need any more. */
  public void add(List<Reading> readings) {
    query(
        """
        WITH dropped AS (%s)
        INSERT INTO pgreflex.clock_readings
        SELECT $1, * FROM unnest($2::text[], $3::bigint[], $4::bigint[], $5::boolean[])
        """
            .formatted(DROP_PASSED),
        array(readings.stream().map(Reading::position).toList()),
        array(readings.stream().map(Reading::micros).toList()),
        array(readings.stream().map(Reading::limit).toList()),
        array(readings.stream().map(Reading::tick).toList()));
  }
}
