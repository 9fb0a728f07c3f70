package io.pgreflex.store;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.postgres.ResultRow;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;

/** One reaction's rows of {@code pgreflex.backlog}. */
public final class Backlog implements BacklogStore {
  /** A backlog's size. {@code next} is just past its last event, or the origin if it is empty. */
  public record Extent(long events, long bytes, Position next) {}

  private static final String NEXT_CHUNK =
      " FROM pgreflex.backlog WHERE lineage = $1 AND next > $2 ORDER BY next LIMIT 1";

  private final StoreConnection connection;
  private final StoreStatements chunks;
  private final UUID lineage;
  private final EventCodec codec = new EventCodec();

  /**
   * @param chunks carries {@link #append}, {@link #read} and {@link #dropBefore}. The other
   *     statements use the lease's connection, so that watching a backlog keeps no second
   *     connection open
   */
  Backlog(StoreConnection connection, StoreStatements chunks, UUID lineage) {
    this.connection = connection;
    this.chunks = chunks;
    this.lineage = lineage;
  }

  @Override
  public long append(EventSlice slice) {
    return insert(chunks, slice);
  }

  @Override
  public EventSlice read(Position from) {
    return codec.decode(chunks.blobs("SELECT data" + NEXT_CHUNK, lineage, from).get(0));
  }

  @Override
  public long oldestCommitMicros(Position from) {
    List<ResultRow> rows = connection.query("SELECT micros" + NEXT_CHUNK, lineage, from);
    return rows.isEmpty() ? 0 : rows.get(0).number(0);
  }

  @Override
  public long dropBefore(Position position) {
    String sql =
        """
        WITH gone AS (
          DELETE FROM pgreflex.backlog WHERE lineage = $1 AND next <= $2 RETURNING length(data))
        SELECT coalesce(sum(length), 0) FROM gone
        """;
    return chunks.query(sql, lineage, position).get(0).number(0);
  }

  /** Removes the events from a position on, which must lie between two transactions. */
  public void dropFrom(Position position) {
    String delete = "DELETE FROM pgreflex.backlog WHERE lineage = $1 AND ";
    connection.query(delete + "first >= $2", lineage, position);
    for (ByteBuffer chunk :
        connection.blobs(delete + "next > $2 RETURNING data", lineage, position)) {
      Stream<Event> events = codec.decode(chunk).events().stream();
      List<Event> kept = events.takeWhile(event -> event.position().isBefore(position)).toList();
      var unused = insert(connection, new EventSlice(kept, false));
    }
  }

  @Override
  public Extent extent() {
    String sql =
        """
        SELECT coalesce(sum(events), 0), coalesce(sum(length(data)), 0), coalesce(max(next), $2)
        FROM pgreflex.backlog WHERE lineage = $1
        """;
    ResultRow row = connection.query(sql, lineage, Position.ORIGIN).get(0);
    return new Extent(row.number(0), row.number(1), row.position(2));
  }

  private long insert(StoreStatements via, EventSlice slice) {
    byte[] data = EventCodec.encode(slice);
    long micros = slice.events().get(0).commit().micros();
    String sql = "INSERT INTO pgreflex.backlog VALUES ($1, $2, $3, $4, $5, $6)";
    via.query(sql, lineage, slice.first(), slice.next(), slice.events().size(), micros, data);
    return data.length;
  }
}
