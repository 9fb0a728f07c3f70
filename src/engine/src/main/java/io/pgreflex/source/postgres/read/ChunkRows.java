package io.pgreflex.source.postgres.read;

import io.pgreflex.event.Tuple;
import java.util.ArrayList;
import java.util.List;

/** Gathers rows up to a number and a size. Those beyond are dropped, and must be read again. */
final class ChunkRows {
  // The objects around a row's bytes, once it is an event.
  private static final int ROW_OVERHEAD = 128;

  final List<Tuple> list = new ArrayList<>();
  private final int limit;
  private final long maxBytes;
  private long bytes;

  ChunkRows(int limit, long maxBytes) {
    this.limit = limit;
    this.maxBytes = maxBytes;
  }

  void add(Tuple row) {
    if (!isFull()) {
      list.add(row);
      bytes += ROW_OVERHEAD + row.bytes().length + (long) Integer.BYTES * row.size();
    }
  }

  /** The size is what a chunk aims at, so it may pass that a little. */
  boolean isFull() {
    return list.size() >= limit || bytes >= maxBytes * 5 / 4;
  }

  /** Takes the rows out, which makes room for more. */
  List<Tuple> drain() {
    List<Tuple> rows = List.copyOf(list);
    list.clear();
    bytes = 0;
    return rows;
  }

  int room() {
    return limit - list.size();
  }

  /** How many times these rows would have fitted. */
  double timesFitting() {
    return (double) maxBytes / Math.max(1, bytes);
  }
}
