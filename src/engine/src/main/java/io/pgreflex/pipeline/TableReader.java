package io.pgreflex.pipeline;

import io.pgreflex.event.Checksum;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Reads the rows that a source's tables have now. Any thread may use it. A read that should simply
 * be tried again later throws {@link FailureCode#LOCK_CONFLICT}.
 */
public interface TableReader {
  /**
   * What every read is told.
   *
   * @param where a condition in SQL that the rows must meet
   * @param maxBytes about how much memory a chunk may take
   * @param passed transactions that the stream has given, and that the read must therefore see. A
   *     commit reaches the log before it is visible, and much earlier if it waits for a standby
   * @param passedMore whether there may be others whose ids are not known
   */
  record Request(
      Relation table,
      @Nullable String where,
      long maxBytes,
      Set<Integer> passed,
      boolean passedMore) {}

  /** Identifies the order in which a table is read; empty if it has no index for one. */
  String order(Relation table);

  /** The server's estimate, or 0. */
  long expectedRows(Relation table);

  /**
   * The first rows of a range. A range without an end gets one: the greatest key of now.
   *
   * @param foresee may be told the likely {@link TableChunk#rest} before the rows are read, which
   *     costs a scan of their keys
   */
  TableChunk readRange(
      Request request, KeyRange range, int limit, @Nullable Consumer<KeyRange> foresee);

  /**
   * The {@link Checksum} of at most this many rows above a key, as the two values of the chunk's
   * only row. Its rest begins after the last of them.
   *
   * @param hash see {@link HeldRows.Ranges#hash}
   */
  TableChunk checksum(Request request, @Nullable List<String> after, int limit, String hash);

  /** The rows that have these keys. The chunk is cut short if they may not all have fitted. */
  TableChunk readKeys(Request request, List<List<String>> keys);

  /** Those of the keys that the table has, as rows whose other columns are NULL. */
  TableChunk findKeys(Request request, List<List<String>> keys);

  /** All the rows under one snapshot, for a table without an order. The consumer must be quick. */
  void readAll(Request request, Consumer<TableChunk> parts);

  /** Those of the keys that lie in a range. Only the server knows how its collations sort. */
  Set<List<String>> inRange(Relation table, KeyRange range, Collection<List<String>> keys);

  /** Whether the next read would first wait for a while, to spare the source. */
  boolean isResting();
}
