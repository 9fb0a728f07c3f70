package io.pgreflex.store;

import io.pgreflex.event.Position;
import io.pgreflex.postgres.ResultRow;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** The state of a source's queries, as of the source's bookmark. */
public final class SavedQueries extends SourceRows {
  private static final String CHUNKS =
      "FROM pgreflex.query_chunks WHERE source = $1 AND query = $2 AND EXISTS (SELECT FROM pgreflex.queries WHERE source = $1 AND id = $2 AND feed_number = $3)";

  /**
   * A query's state holds what happened in [floor, ceiling), on top of the rows that it has read.
   *
   * @param ceiling null, unless the query must read its tables again
   * @param reads the progress of the tables that it is reading; null if there are none
   * @param filling whether its followers get nothing until it has read them
   */
  public record Entry(
      String id,
      long feedNumber,
      String definition,
      Position floor,
      @Nullable Position ceiling,
      @Nullable String reads,
      boolean filling) {}

  SavedQueries(StoreConnection connection, String source) {
    super(connection, source);
  }

  public List<Entry> all() {
    String sql =
        """
        SELECT id, feed_number, definition, floor, ceiling, reads, filling FROM pgreflex.queries
        WHERE source = $1 ORDER BY feed_number
        """;
    return list(SavedQueries::entry, sql);
  }

  /** Starts a query anew, with no chunks. Its former result stays. */
  public void replace(Entry entry) {
    query("DELETE FROM pgreflex.query_chunks WHERE source = $1 AND query = $2", entry.id());
    String sql =
        """
        INSERT INTO pgreflex.queries (source, id, feed_number, definition, floor, reads, filling)
        VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (source, id) DO UPDATE SET feed_number = $3,
          definition = $4, floor = $5, ceiling = NULL, reads = $6, filling = $7, orphaned = false""";
    query(
        sql,
        entry.id(),
        entry.feedNumber(),
        entry.definition(),
        entry.floor(),
        stored(entry.reads()),
        entry.filling());
  }

  /** Lets a query go on from a position, with the state that it has. */
  public void resume(String id, Position floor) {
    query("UPDATE pgreflex.queries SET floor = $3, ceiling = NULL" + OF_ID, id, floor);
  }

  public void saveReads(String id, @Nullable String reads) {
    query("UPDATE pgreflex.queries SET reads = $3" + OF_ID, id, stored(reads));
  }

  /** The result that its followers hold, while a query is filled anew. */
  public StoredSlices formerResult(String id) {
    return new StoredSlices(connection, "former_results", "source, query", source, id);
  }

  /** Call it in the transaction that gives its followers the new result. */
  public void filled(String id) {
    query("UPDATE pgreflex.queries SET filling = false" + OF_ID, id);
    formerResult(id).clear();
  }

  /** Keeps its chunks, which the new definition must fit. */
  public void redefine(String id, String definition, @Nullable Position ceiling) {
    String sql = "UPDATE pgreflex.queries SET definition = $3, ceiling = $4" + OF_ID;
    query(sql, id, definition, ceiling);
  }

  /**
   * Notes that the query must read its tables again, and must see nothing from this position on.
   */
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

  /** The first bytes of a chunk, unless it is gone or the query has been started anew. */
  public Optional<ByteBuffer> head(Entry query, long number, int bytes) {
    String sql = "SELECT substring(data FOR $5::int) " + CHUNKS + " AND number = $4";
    return connection.blobs(sql, source, query.id(), query.feedNumber(), number, bytes).stream()
        .findAny();
  }

  /**
   * Passes on the chunks after one in order, each with its number, for as long as the one before is
   * there.
   */
  public void load(Entry query, long after, BiConsumer<Long, ByteBuffer> loader) {
    String sql =
        "SELECT int8send(number) || data %1$s AND number > $4 AND ($4 < 0 OR EXISTS (SELECT %1$s AND number = $4)) ORDER BY number LIMIT 8"
            .formatted(CHUNKS);
    // A page at a time, so that the lease can be renewed in between.
    List<ByteBuffer> page;
    long last = after;
    do {
      page = connection.blobs(sql, source, query.id(), query.feedNumber(), last);
      for (ByteBuffer chunk : page) {
        last = chunk.getLong();
        loader.accept(last, chunk.slice());
      }
    } while (!page.isEmpty());
  }

  private static @Nullable String stored(@Nullable String reads) {
    return reads == null ? null : StoredText.escaped(reads);
  }

  private static Entry entry(ResultRow row) {
    Position ceiling = row.textOrNull(4) == null ? null : row.position(4);
    return new Entry(
        row.text(0),
        row.number(1),
        row.text(2),
        row.position(3),
        ceiling,
        row.textOrNull(5) == null ? null : StoredText.readable(row.text(5)),
        row.isTrue(6));
  }
}
