package io.pgreflex.query.state;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.BitSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.function.LongFunction;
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
  private static final int PRESENT = 8;
  // An entry's size is in the same word as its marks, above them.
  private static final int MARK_BITS = 4;
  private static final int MARKS = (1 << MARK_BITS) - 1;
  private static final int WORDS = 3;
  private static final int MIN_CAPACITY = 4;
  private static final int KEPT_CAPACITY = 32;
  private static final int SLOT_BYTES = WORDS * Long.BYTES + Integer.BYTES;

  /** Whether the disk has no entry that this lacks. */
  boolean isComplete;

  // For each slot: the two halves of its id and its marks, side by side so that one read gets them.
  private long[] words = {};
  private @Nullable Object[] values = {};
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
    if (!has(slot, PRESENT)) {
      return null;
    }
    words[WORDS * slot + 2] |= USED;
    return values[slot];
  }

  boolean has(RowId id) {
    return has(slotOf(id.high(), id.low()), PRESENT);
  }

  /** An entry that is there already becomes dirty, and keeps its other marks. */
  void put(RowId id, Object value, long bytes, int marksIfNew) {
    int slot = slotOf(id.high(), id.low());
    long marks = has(slot, PRESENT) ? (marks(slot) & MARKS) | DIRTY : marksIfNew | PRESENT;
    insert(slot, id.high(), id.low(), value, (bytes << MARK_BITS) | marks);
  }

  void remove(RowId id) {
    int slot = slotOf(id.high(), id.low());
    if (has(slot, PRESENT) ? has(slot, STORED) : !isComplete) {
      put(id, REMOVED, 0, DIRTY | STORED);
    } else if (has(slot, PRESENT)) {
      delete(slot);
    }
  }

  /** An eviction meanwhile does no harm, since that makes new arrays. */
  void forEach(BiConsumer<RowId, Object> action) {
    long[] ids = words;
    @Nullable Object[] all = values;
    for (int slot = 0; slot < all.length; slot++) {
      Object value = all[slot];
      if (value != null && value != REMOVED) {
        action.accept(new RowId(ids[WORDS * slot], ids[WORDS * slot + 1]), value);
      }
    }
  }

  /** Passes on at most this many dirty entries, which then count as clean. Returns how many. */
  int writeBack(int limit, BiConsumer<RowId, Object> disk) {
    int count = Math.min(limit, dirty);
    for (int slot = 0, rest = dirty - count; dirty > rest; slot++) {
      writeIfDirty(slot, disk);
    }
    if (count > 0 && dirty == 0) {
      retain(slot -> values[slot] != REMOVED);
    }
    return count;
  }

  /** Drops the entries that have not been read since the last call. */
  void evict(BiConsumer<RowId, Object> disk) {
    IntPredicate stays = slot -> has(slot, USED) && values[slot] != REMOVED;
    for (int slot = 0; slot < values.length; slot++) {
      if (has(slot, PRESENT) && !stays.test(slot)) {
        isComplete &= values[slot] == REMOVED;
        writeIfDirty(slot, disk);
      }
    }
    retain(stays);
    for (int slot = 0; slot < values.length; slot++) {
      words[WORDS * slot + 2] &= ~USED;
    }
  }

  /** Gives each entry to the segment that the function names. */
  void moveTo(LongFunction<CacheSegment> byHighHalf) {
    for (int slot = 0; slot < values.length; slot++) {
      if (has(slot, PRESENT)) {
        byHighHalf.apply(words[WORDS * slot]).copy(words, values, slot);
      }
    }
  }

  void clear() {
    // The next transaction is likely to be of the same size.
    if (values.length > KEPT_CAPACITY && size < values.length / 8) {
      rebuild(MIN_CAPACITY, slot -> false);
    }
    Arrays.fill(values, null);
    Arrays.fill(words, 0);
    size = 0;
    dirty = 0;
    valueBytes = 0;
    isComplete = true;
  }

  private long marks(int slot) {
    return words[WORDS * slot + 2];
  }

  private boolean has(int slot, int mark) {
    return (marks(slot) & mark) != 0;
  }

  private void writeIfDirty(int slot, BiConsumer<RowId, Object> disk) {
    if (has(slot, DIRTY)) {
      disk.accept(
          new RowId(words[WORDS * slot], words[WORDS * slot + 1]), requireNonNull(values[slot]));
      words[WORDS * slot + 2] = (marks(slot) & ~DIRTY) | STORED;
      dirty--;
    }
  }

  /** Takes an entry from the arrays of another table. */
  private void copy(long[] from, @Nullable Object[] itsValues, int slot) {
    long high = from[WORDS * slot];
    long low = from[WORDS * slot + 1];
    insert(slotOf(high, low), high, low, requireNonNull(itsValues[slot]), from[WORDS * slot + 2]);
  }

  private void insert(int slot, long high, long low, Object value, long marks) {
    // Storing a reference into an old array makes work for the collector, even the same one.
    if (!has(slot, PRESENT) || values[slot] != value) {
      values[slot] = value;
    }
    count(marks(slot), -1);
    count(marks, 1);
    words[WORDS * slot] = high;
    words[WORDS * slot + 1] = low;
    words[WORDS * slot + 2] = marks;
    if (size > values.length / 4 * 3) {
      rebuild(2 * values.length, any -> true);
    }
  }

  /** Closes the hole with the later entries of its run, so that no tombstone is needed. */
  private void delete(int slot) {
    count(marks(slot), -1);
    int hole = slot;
    int mask = values.length - 1;
    for (int next = (hole + 1) & mask; has(next, PRESENT); next = (next + 1) & mask) {
      if (((next - home(words[WORDS * next])) & mask) >= ((next - hole) & mask)) {
        System.arraycopy(words, WORDS * next, words, WORDS * hole, WORDS);
        values[hole] = values[next];
        hole = next;
      }
    }
    values[hole] = null;
    words[WORDS * hole + 2] = 0;
    if (size < values.length / 8 && values.length > KEPT_CAPACITY) {
      rebuild(values.length / 2, any -> true);
    }
  }

  private void count(long marks, int sign) {
    size += (marks & PRESENT) != 0 ? sign : 0;
    dirty += (marks & DIRTY) != 0 ? sign : 0;
    valueBytes += sign * (marks >> MARK_BITS);
  }

  private int home(long high) {
    return (int) ((high * multiplier) >>> Long.numberOfLeadingZeros(values.length - 1L));
  }

  private int slotOf(long high, long low) {
    int slot = home(high);
    while (has(slot, PRESENT) && (words[WORDS * slot] != high || words[WORDS * slot + 1] != low)) {
      slot = (slot + 1) & (values.length - 1);
    }
    return slot;
  }

  private void retain(IntPredicate stays) {
    int kept = slots(stays).cardinality();
    if (kept < size || size == 0) {
      rebuild(Math.max(MIN_CAPACITY, 2 * Integer.highestOneBit(kept * 4 / 3 + 1)), stays);
    }
  }

  private BitSet slots(IntPredicate test) {
    BitSet found = new BitSet(values.length);
    for (int slot = 0; slot < values.length; slot++) {
      if (has(slot, PRESENT) && test.test(slot)) {
        found.set(slot);
      }
    }
    return found;
  }

  private void rebuild(int capacity, IntPredicate stays) {
    BitSet kept = slots(stays);
    long[] oldWords = words;
    @Nullable Object[] oldValues = values;
    words = new long[WORDS * capacity];
    values = new Object[capacity];
    size = 0;
    dirty = 0;
    valueBytes = 0;
    multiplier = ThreadLocalRandom.current().nextLong() | 1;
    for (int slot = kept.nextSetBit(0); slot >= 0; slot = kept.nextSetBit(slot + 1)) {
      copy(oldWords, oldValues, slot);
    }
  }
}
