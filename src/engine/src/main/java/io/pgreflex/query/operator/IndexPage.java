package io.pgreflex.query.operator;

import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.state.RowId;
import java.util.Arrays;
import java.util.function.IntPredicate;

/** Some of the entries of one key of a {@link JoinIndex}, each with a hash of its row's id. */
final class IndexPage {
  private static final int MAX_ENTRIES = 32;
  private static final long MAX_BYTES = 1 << 15;
  private static final int FIXED_BYTES = 72;
  private static final int SLOT_BYTES = 8;

  /** How many pages the key has. Only its first page knows. */
  int pages = 1;

  private Object[] entries = new Object[4];
  private int[] hashes = new int[4];
  private int size;
  private long entryBytes;

  static long heapBytes(Object entry) {
    return entry instanceof OperatorRow row ? row.footprint() : HeapSize.of(entry);
  }

  static int hashOf(RowId row) {
    return (int) row.low();
  }

  int size() {
    return size;
  }

  Object entry(int index) {
    return entries[index];
  }

  int hash(int index) {
    return hashes[index];
  }

  long heapBytes() {
    return FIXED_BYTES + (long) SLOT_BYTES * entries.length + entryBytes;
  }

  boolean isOverfull() {
    return size > MAX_ENTRIES || (size > 2 && entryBytes > MAX_BYTES);
  }

  void add(Object entry, int hash) {
    if (size == entries.length) {
      entries = Arrays.copyOf(entries, 2 * size);
      hashes = Arrays.copyOf(hashes, 2 * size);
    }
    entries[size] = entry;
    hashes[size++] = hash;
    entryBytes += heapBytes(entry);
  }

  /** The last entry takes its place. */
  void remove(int index) {
    entryBytes -= heapBytes(entries[index]);
    entries[index] = entries[--size];
    hashes[index] = hashes[size];
    Arrays.fill(entries, size, size + 1, null);
  }

  void moveTo(IndexPage other, IntPredicate byHash) {
    for (int i = size - 1; i >= 0; i--) {
      if (byHash.test(hashes[i])) {
        other.add(entries[i], hashes[i]);
        remove(i);
      }
    }
  }
}
