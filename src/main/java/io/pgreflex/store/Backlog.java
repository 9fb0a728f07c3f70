package io.pgreflex.store;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Slice;
import io.pgreflex.postgres.Result;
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

  private final Link link;
  private final UUID lineage;
  private final EventCodec codec = new EventCodec();

  Backlog(Link link, UUID lineage) {
    this.link = link;
    this.lineage = lineage;
  }

  /** Adds events that follow all that it holds, and returns the bytes that they take. */
  public long append(Slice slice) {
    byte[] data = EventCodec.encode(slice);
    link.query(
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
  public Slice read(Position from) {
    List<ByteBuffer> found = new ArrayList<>();
    link.blobs(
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
    return link.query(sql, lineage, from).stream().mapToLong(row -> row.number(0)).sum();
  }

  /** Removes the chunks that lie wholly before this position, and returns their bytes. */
  public long dropBefore(Position position) {
    String sql =
        """
        WITH gone AS (
          DELETE FROM pgreflex.backlog WHERE lineage = $1 AND next <= $2 RETURNING length(data))
        SELECT coalesce(sum(length), 0) FROM gone
        """;
    return link.query(sql, lineage, position).get(0).number(0);
  }

  /** Removes the events from a position on, which must lie between two transactions. */
  public void dropFrom(Position position) {
    link.query(
        "DELETE FROM pgreflex.backlog WHERE lineage = $1 AND first >= $2", lineage, position);
    List<ByteBuffer> spanning = new ArrayList<>();
    link.blobs(
        "DELETE FROM pgreflex.backlog WHERE lineage = $1 AND next > $2 RETURNING data",
        spanning::add,
        lineage,
        position);
    for (ByteBuffer chunk : spanning) {
      List<Event> events = codec.decode(chunk).events();
      var unused =
          append(
              new Slice(
                  events.stream().takeWhile(e -> e.position().isBefore(position)).toList(), false));
    }
  }

  public Extent extent() {
    String sql =
        """
        SELECT coalesce(sum(events), 0), coalesce(sum(length(data)), 0), coalesce(max(next), $2)
        FROM pgreflex.backlog WHERE lineage = $1
        """;
    Result row = link.query(sql, lineage, Position.ORIGIN).get(0);
    return new Extent(row.number(0), row.number(1), row.position(2));
  }
}
