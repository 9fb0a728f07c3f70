package io.pgreflex.store;

import io.pgreflex.event.Position;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The state of a source's queries, as of the source's bookmark. */
public final class SavedQueries {
  /**
   * A query's state holds what happened in [floor, ceiling), on top of a snapshot at its floor.
   *
   * @param ceiling null, unless the query needs a new snapshot
   */
  public record Entry(
      String id, long feedNumber, String definition, Position floor, @Nullable Position ceiling) {}

  /** Receives the chunks of a query in order. */
  public interface Loader {
    void load(long number, ByteBuffer chunk);
  }

  private final StoreConnection connection;
  private final String source;

  SavedQueries(StoreConnection connection, String source) {
    this.connection = connection;
    this.source = source;
  }

  public List<Entry> all() {
    String sql =
        """
        SELECT id, feed_number, definition, floor, ceiling FROM pgreflex.queries
        WHERE source = $1 ORDER BY feed_number
        """;
    return connection.query(sql, source).stream()
        .map(
            row ->
                new Entry(
                    row.text(0),
                    row.number(1),
                    row.text(2),
                    row.position(3),
                    row.textOrNull(4) == null ? null : row.position(4)))
        .toList();
  }

  /** Starts a query anew, with no chunks. */
  public void replace(Entry entry) {
    remove(entry.id());
    connection.query(
        "INSERT INTO pgreflex.queries VALUES ($1, $2, $3, $4, $5)",
        source,
        entry.id(),
        entry.feedNumber(),
        entry.definition(),
        entry.floor());
  }

  /** Keeps its chunks, which the new definition must fit. */
  public void redefine(String id, String definition, @Nullable Position ceiling) {
    connection.query(
        "UPDATE pgreflex.queries SET definition = $3, ceiling = $4 WHERE source = $1 AND id = $2",
        source,
        id,
        definition,
        ceiling);
  }

  public void remove(String id) {
    connection.query("DELETE FROM pgreflex.queries WHERE source = $1 AND id = $2", source, id);
  }

  /** Notes that the query needs a new snapshot, and must see nothing from this position on. */
  public void lowerCeiling(String id, Position ceiling) {
    connection.query(
        "UPDATE pgreflex.queries SET ceiling = least(ceiling, $3) WHERE source = $1 AND id = $2",
        source,
        id,
        ceiling);
  }

  public void append(String id, long firstNumber, List<byte[]> chunks, long keepFrom) {
    long number = firstNumber;
    for (byte[] chunk : chunks) {
      connection.query(
          "INSERT INTO pgreflex.query_chunks VALUES ($1, $2, $3, $4)", source, id, number++, chunk);
    }
    connection.query(
        "DELETE FROM pgreflex.query_chunks WHERE source = $1 AND query = $2 AND number < $3",
        source,
        id,
        keepFrom);
  }

  public void load(String id, Loader loader) {
    String ofQuery = " FROM pgreflex.query_chunks WHERE source = $1 AND query = $2";
    // A page at a time, so that the lease can be renewed in between.
    List<ByteBuffer> page;
    long last = -1;
    do {
      page =
          connection.blobs(
              "SELECT int8send(number) || data"
                  + ofQuery
                  + " AND number > $3 ORDER BY number LIMIT 8",
              source,
              id,
              last);
      for (ByteBuffer chunk : page) {
        last = chunk.getLong();
        loader.load(last, chunk.slice());
      }
    } while (!page.isEmpty());
  }
}
