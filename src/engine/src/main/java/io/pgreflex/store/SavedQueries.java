package io.pgreflex.store;

import io.pgreflex.event.Position;
import io.pgreflex.postgres.ResultRow;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The state of a source's queries, as of the source's bookmark. */
public final class SavedQueries extends SourceRows {
  /**
   * A query's state holds what happened in [floor, ceiling), on top of a snapshot at its floor.
   *
   * @param ceiling null, unless the query needs a new snapshot
   */
  public record Entry(
      String id, long feedNumber, String definition, Position floor, @Nullable Position ceiling) {}

  SavedQueries(StoreConnection connection, String source) {
    super(connection, source);
  }

  public List<Entry> all() {
    String sql =
        """
        SELECT id, feed_number, definition, floor, ceiling FROM pgreflex.queries
        WHERE source = $1 ORDER BY feed_number
        """;
    return list(SavedQueries::entry, sql);
  }

  /** Starts a query anew, with no chunks. */
  public void replace(Entry entry) {
    query("DELETE FROM pgreflex.queries" + OF_ID, entry.id());
    String sql = "INSERT INTO pgreflex.queries VALUES ($1, $2, $3, $4, $5)";
    query(sql, entry.id(), entry.feedNumber(), entry.definition(), entry.floor());
  }

  /** Keeps its chunks, which the new definition must fit. */
  public void redefine(String id, String definition, @Nullable Position ceiling) {
    String sql = "UPDATE pgreflex.queries SET definition = $3, ceiling = $4" + OF_ID;
    query(sql, id, definition, ceiling);
  }

  /** Notes that the query needs a new snapshot, and must see nothing from this position on. */
  public void lowerCeiling(String id, Position ceiling) {
    query("UPDATE pgreflex.queries SET ceiling = least(ceiling, $3)" + OF_ID, id, ceiling);
  }

  public void append(String id, long firstNumber, List<byte[]> chunks, long keepFrom) {
    long number = firstNumber;
    for (byte[] chunk : chunks) {
      query("INSERT INTO pgreflex.query_chunks VALUES ($1, $2, $3, $4)", id, number++, chunk);
    }
    String sql =
        "DELETE FROM pgreflex.query_chunks WHERE source = $1 AND query = $2 AND number < $3";
    query(sql, id, keepFrom);
  }

  /** Passes on the query's chunks in order, each with its number. */
  public void load(String id, BiConsumer<Long, ByteBuffer> loader) {
    String sql =
        "SELECT int8send(number) || data FROM pgreflex.query_chunks"
            + " WHERE source = $1 AND query = $2 AND number > $3 ORDER BY number LIMIT 8";
    // A page at a time, so that the lease can be renewed in between.
    List<ByteBuffer> page;
    long last = -1;
    do {
      page = connection.blobs(sql, source, id, last);
      for (ByteBuffer chunk : page) {
        last = chunk.getLong();
        loader.accept(last, chunk.slice());
      }
    } while (!page.isEmpty());
  }

  private static Entry entry(ResultRow row) {
    Position ceiling = row.textOrNull(4) == null ? null : row.position(4);
    return new Entry(row.text(0), row.number(1), row.text(2), row.position(3), ceiling);
  }
}
