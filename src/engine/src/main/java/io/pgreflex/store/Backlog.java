package io.pgreflex.store;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.postgres.ResultRow;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** The events that a reaction could not take in time, as chunks in commit order. */
public final class Backlog {
  /**
   * How much it holds.
   *
   * @param next just past its last event, or the origin if it is empty
   */
  public record Extent(long events, long bytes, Position next) {}

  private final StoreConnection connection;
  private final UUID lineage;
  private final EventCodec codec = new EventCodec();

  Backlog(StoreConnection connection, UUID lineage) {
    this.connection = connection;
    this.lineage = lineage;
  }

  /** Adds events that follow all that it holds, and returns the bytes that they take. */
  public long append(EventSlice slice) {
    byte[] data = EventCodec.encode(slice);
    connection.query(
        "INSERT INTO pgreflex.backlog VALUES ($1, $2, $3, $4, $5, $6)",
        lineage,
        slice.first(),
        slice.next(),
        slice.events().size(),
        slice.events().get(0).commit().micros(),
        data);
    return data.length;
  }

  /** The chunk with the first event at or after this position. There must be one. */
  public EventSlice read(Position from) {
    List<ByteBuffer> found = new ArrayList<>();
    connection.blobs(
        "SELECT data FROM pgreflex.backlog WHERE lineage = $1 AND next > $2 ORDER BY next LIMIT 1",
        found::add,
        lineage,
        from);
    return codec.decode(found.get(0));
  }

  /** The commit time at which that chunk starts, or 0 if there is none. */
  public long oldestCommitMicros(Position from) {
    String sql =
        "SELECT micros FROM pgreflex.backlog WHERE lineage = $1 AND next > $2 ORDER BY next LIMIT 1";
    return connection.query(sql, lineage, from).stream().mapToLong(row -> row.number(0)).sum();
  }

  /** Removes the chunks that lie wholly before this position, and returns their bytes. */
  public long dropBefore(Position position) {
    String sql =
        """
        WITH gone AS (
          DELETE FROM pgreflex.backlog WHERE lineage = $1 AND next <= $2 RETURNING length(data))
        SELECT coalesce(sum(length), 0) FROM gone
        """;
    return connection.query(sql, lineage, position).get(0).number(0);
  }

  /** Removes the events from a position on, which must lie between two transactions. */
  public void dropFrom(Position position) {
    connection.query(
        "DELETE FROM pgreflex.backlog WHERE lineage = $1 AND first >= $2", lineage, position);
    List<ByteBuffer> spanning = new ArrayList<>();
    connection.blobs(
        "DELETE FROM pgreflex.backlog WHERE lineage = $1 AND next > $2 RETURNING data",
        spanning::add,
        lineage,
        position);
    for (ByteBuffer chunk : spanning) {
      List<Event> events = codec.decode(chunk).events();
      var unused =
          append(
              new EventSlice(
                  events.stream().takeWhile(e -> e.position().isBefore(position)).toList(), false));
    }
  }

  public Extent extent() {
    String sql =
        """
        SELECT coalesce(sum(events), 0), coalesce(sum(length(data)), 0), coalesce(max(next), $2)
        FROM pgreflex.backlog WHERE lineage = $1
        """;
    ResultRow row = connection.query(sql, lineage, Position.ORIGIN).get(0);
    return new Extent(row.number(0), row.number(1), row.position(2));
  }
}
