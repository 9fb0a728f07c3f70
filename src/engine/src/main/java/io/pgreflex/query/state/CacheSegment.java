package io.pgreflex.query.state;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.function.LongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one range of a {@link StateMap} that are in the heap, in an open-addressed table.
 * Its order is random, and must never be visible to a user.
 */
final class CacheSegment {
  /** The value of an entry that has yet to be deleted on the disk. */
  static final Object REMOVED = new Object();

  /** A mark: the disk lacks this value. */
  static final int DIRTY = 1;

  /** A mark: the disk may have some value for this id. */
  static final int STORED = 2;

  // It has been read since the last eviction.
  private static final int USED = 4;
  // An entry's marks share an int with its size, which is rounded up to leave them room.
  private static final int MARKS = 7;
  private static final int MIN_CAPACITY = 4;
  private static final int KEPT_CAPACITY = 32;
  private static final int SLOT_BYTES = RowId.BYTES + 2 * Integer.BYTES;

  /** Whether the disk has no entry that this lacks. */
  boolean isComplete;

  private long[] ids = {};
  private @Nullable Object[] values = {};
  private int[] marks = {};
  private int size;
  private int dirty;
  private long valueBytes;
  // Random for each table, since filling one table in the order of another makes it cluster.
  private long multiplier;

  CacheSegment(boolean isComplete) {
    this.isComplete = isComplete;
    rebuild(MIN_CAPACITY, slot -> true);
  }

  int size() {
    return size;
  }

  int dirty() {
    return dirty;
  }

  long bytes() {
    return valueBytes + (long) SLOT_BYTES * (values.length - MIN_CAPACITY);
  }

  @Nullable Object get(RowId id) {
    int slot = slotOf(id.high(), id.low());
    Object value = values[slot];
    if (value != null) {
      marks[slot] |= USED;
    }
    return value;
  }

  boolean has(RowId id) {
    return values[slotOf(id.high(), id.low())] != null;
  }

  /** An entry that is there already becomes dirty, and keeps its other marks. */
  void put(RowId id, Object value, long bytes, int marksIfNew) {
    int slot = slotOf(id.high(), id.low());
    int flags = values[slot] == null ? marksIfNew : (marks[slot] & MARKS) | DIRTY;
    insert(
        slot,
        id.high(),
        id.low(),
        value,
        ((int) Math.min(Integer.MAX_VALUE, bytes + MARKS) & ~MARKS) | flags);
  }

  void remove(RowId id) {
    int slot = slotOf(id.high(), id.low());
    if (values[slot] == null ? !isComplete : (marks[slot] & STORED) != 0) {
      put(id, REMOVED, 0, DIRTY | STORED);
    } else if (values[slot] != null) {
      delete(slot);
    }
  }

  /** An eviction meanwhile does no harm, since that makes new arrays. */
  void forEach(BiConsumer<RowId, Object> action) {
    long[] keys = ids;
    @Nullable Object[] all = values;
    for (int slot = 0; slot < all.length; slot++) {
      Object value = all[slot];
      if (value != null && value != REMOVED) {
        action.accept(new RowId(keys[2 * slot], keys[2 * slot + 1]), value);
      }
    }
  }

  /** Passes on at most this many dirty entries, which then count as clean. Returns how many. */
  int writeBack(int limit, BiConsumer<RowId, Object> disk) {
    int count = Math.min(limit, dirty);
    for (int slot = 0, left = count; left > 0; slot++) {
      if ((marks[slot] & DIRTY) != 0) {
        write(slot, disk);
        left--;
      }
    }
    if (count > 0 && dirty == 0) {
      retain(slot -> values[slot] != REMOVED);
    }
    return count;
  }

  /** Drops the entries that have not been read since the last call. */
  void evict(BiConsumer<RowId, Object> disk) {
    IntPredicate stays = slot -> (marks[slot] & USED) != 0 && values[slot] != REMOVED;
    for (int slot = 0; slot < values.length; slot++) {
      if (values[slot] != null && !stays.test(slot)) {
        isComplete &= values[slot] == REMOVED;
        if ((marks[slot] & DIRTY) != 0) {
          write(slot, disk);
        }
      }
    }
    retain(stays);
    Arrays.setAll(marks, slot -> marks[slot] & ~USED);
  }

  /** Gives each entry to the segment that the function names. */
  void moveTo(LongFunction<CacheSegment> byHighHalf) {
    for (int slot = 0; slot < values.length; slot++) {
      Object value = values[slot];
      if (value != null) {
        byHighHalf.apply(ids[2 * slot]).add(ids[2 * slot], ids[2 * slot + 1], value, marks[slot]);
      }
    }
  }

  void clear() {
    // The next transaction is likely to be of the same size.
    if (values.length > KEPT_CAPACITY && size < values.length / 8) {
      rebuild(MIN_CAPACITY, slot -> false);
    }
    Arrays.fill(values, null);
    Arrays.fill(marks, 0);
    size = 0;
    dirty = 0;
    valueBytes = 0;
    isComplete = true;
  }

  private void write(int slot, BiConsumer<RowId, Object> disk) {
    disk.accept(new RowId(ids[2 * slot], ids[2 * slot + 1]), requireNonNull(values[slot]));
    marks[slot] = (marks[slot] & ~DIRTY) | STORED;
    dirty--;
  }

  private void add(long high, long low, Object value, int mark) {
    insert(slotOf(high, low), high, low, value, mark);
  }

  private void insert(int slot, long high, long low, Object value, int mark) {
    size += values[slot] == null ? 1 : 0;
    count(marks[slot], -1);
    count(mark, 1);
    ids[2 * slot] = high;
    ids[2 * slot + 1] = low;
    values[slot] = value;
    marks[slot] = mark;
    if (size > values.length / 4 * 3) {
      rebuild(2 * values.length, any -> true);
    }
  }

  /** Closes the hole with the later entries of its run, so that no tombstone is needed. */
  private void delete(int slot) {
    count(marks[slot], -1);
    int hole = slot;
    int mask = values.length - 1;
    for (int next = (hole + 1) & mask; values[next] != null; next = (next + 1) & mask) {
      if (((next - home(ids[2 * next])) & mask) >= ((next - hole) & mask)) {
        System.arraycopy(ids, 2 * next, ids, 2 * hole, 2);
        values[hole] = values[next];
        marks[hole] = marks[next];
        hole = next;
      }
    }
    values[hole] = null;
    marks[hole] = 0;
    if (--size < values.length / 8 && values.length > KEPT_CAPACITY) {
      rebuild(values.length / 2, any -> true);
    }
  }

  private void count(int mark, int sign) {
    valueBytes += (long) sign * (mark & ~MARKS);
    dirty += sign * (mark & DIRTY);
  }

  private int home(long high) {
    return (int) ((high * multiplier) >>> Long.numberOfLeadingZeros(values.length - 1L));
  }

  private int slotOf(long high, long low) {
    int slot = home(high);
    while (values[slot] != null && (ids[2 * slot] != high || ids[2 * slot + 1] != low)) {
      slot = (slot + 1) & (values.length - 1);
    }
    return slot;
  }

  private void retain(IntPredicate stays) {
    int kept =
        (int)
            IntStream.range(0, values.length)
                .filter(slot -> values[slot] != null && stays.test(slot))
                .count();
    if (kept < size || size == 0) {
      rebuild(Math.max(MIN_CAPACITY, 2 * Integer.highestOneBit(kept * 4 / 3 + 1)), stays);
    }
  }

  private void rebuild(int capacity, IntPredicate stays) {
    BitSet kept = new BitSet(values.length);
    for (int slot = 0; slot < values.length; slot++) {
      if (values[slot] != null && stays.test(slot)) {
        kept.set(slot);
      }
    }
    long[] oldIds = ids;
    @Nullable Object[] oldValues = values;
    int[] oldMarks = marks;
    ids = new long[2 * capacity];
    values = new Object[capacity];
    marks = new int[capacity];
    size = 0;
    dirty = 0;
    valueBytes = 0;
    multiplier = ThreadLocalRandom.current().nextLong() | 1;
    for (int slot = kept.nextSetBit(0); slot >= 0; slot = kept.nextSetBit(slot + 1)) {
      add(oldIds[2 * slot], oldIds[2 * slot + 1], requireNonNull(oldValues[slot]), oldMarks[slot]);
    }
  }
}
