package io.pgreflex.query.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/**
 * An open-addressed map from ids to values. It stores the high half of each id, and gets the low
 * half from the value. Its order is random, and must never be visible to a user.
 */
public final class IdMap<V> {
  private static final int MIN_CAPACITY = 4;
  private static final int SLOT_BYTES = Long.BYTES + Integer.BYTES;
  private static final int FIXED_BYTES = 72;
  private static final int KEPT_CAPACITY = 32;

  private final QueryMemory memory;
  private final ToLongFunction<V> lowHalf;
  private long[] keys = {};
  private @Nullable Object[] values = {};
  private int size;
  // Random for each table, since filling one table in the order of another makes it cluster.
  private long multiplier;

  public IdMap(QueryMemory memory, ToLongFunction<V> lowHalf) {
    this.memory = memory;
    this.lowHalf = lowHalf;
    memory.add(FIXED_BYTES);
    resize(MIN_CAPACITY);
  }

  public int size() {
    return size;
  }

  public @Nullable V get(RowId id) {
    return at(slotOf(id));
  }

  /** Returns the value that was replaced. */
  public @Nullable V put(RowId id, V value) {
    int slot = slotOf(id);
    V old = at(slot);
    keys[slot] = id.high();
    values[slot] = value;
    if (old == null && ++size > keys.length / 4 * 3) {
      resize(2 * keys.length);
    }
    return old;
  }

  public @Nullable V remove(RowId id) {
    int hole = slotOf(id);
    V old = at(hole);
    if (old == null) {
      return null;
    }
    // Closes the hole with the later entries of its run, so that no tombstone is needed.
    int mask = keys.length - 1;
    for (int next = after(hole); values[next] != null; next = after(next)) {
      if (((next - home(keys[next])) & mask) >= ((next - hole) & mask)) {
        keys[hole] = keys[next];
        values[hole] = values[next];
        hole = next;
      }
    }
    values[hole] = null;
    if (--size < keys.length / 8 && keys.length > KEPT_CAPACITY) {
      resize(keys.length / 2);
    }
    return old;
  }

  /** The map's own array, which must only be read. */
  public @Nullable Object[] valuesWithGaps() {
    return values;
  }

  public void forEach(Consumer<V> action) {
    for (int slot = 0; slot < keys.length; slot++) {
      V value = at(slot);
      if (value != null) {
        action.accept(value);
      }
    }
  }

  /** Empties the map, and returns its values. */
  public List<V> drain() {
    List<V> all = new ArrayList<>(size);
    if (size > 0) {
      forEach(all::add);
      Arrays.fill(values, null);
      // The next transaction is likely to be of the same size, unless this one was huge.
      if (keys.length > KEPT_CAPACITY && (size < keys.length / 8 || size > 4096)) {
        resize(MIN_CAPACITY);
      }
      size = 0;
    }
    return all;
  }

  /** Subtracts this map from the query's memory count, before it is discarded. */
  public void release() {
    memory.add(-FIXED_BYTES - (long) SLOT_BYTES * keys.length);
  }

  @SuppressWarnings("unchecked")
  private @Nullable V at(int slot) {
    return (V) values[slot];
  }

  private int home(long key) {
    return (int) ((key * multiplier) >>> Long.numberOfLeadingZeros(keys.length - 1L));
  }

  private int slotOf(RowId id) {
    int slot = home(id.high());
    for (V value = at(slot); value != null; value = at(slot)) {
      if (keys[slot] == id.high() && lowHalf.applyAsLong(value) == id.low()) {
        break;
      }
      slot = after(slot);
    }
    return slot;
  }

  private int after(int slot) {
    return (slot + 1) & (keys.length - 1);
  }

  private void resize(int capacity) {
    memory.add((long) SLOT_BYTES * (capacity - keys.length));
    long[] oldKeys = keys;
    @Nullable Object[] oldValues = values;
    keys = new long[capacity];
    values = new Object[capacity];
    multiplier = ThreadLocalRandom.current().nextLong() | 1;
    for (int i = 0; i < oldKeys.length; i++) {
      if (oldValues[i] != null) {
        int slot = home(oldKeys[i]);
        while (values[slot] != null) {
          slot = after(slot);
        }
        keys[slot] = oldKeys[i];
        values[slot] = oldValues[i];
      }
    }
  }
}
