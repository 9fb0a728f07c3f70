package io.pgreflex.query.state;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** An open-addressed map from 64-bit hashes. Its order is random, and must never reach a user. */
public final class LongMap<V> {
  private static final int MIN_CAPACITY = 4;
  private static final int SLOT_BYTES = Long.BYTES + Integer.BYTES;
  private static final int FIXED_BYTES = 72;
  private static final int KEPT_CAPACITY = 32;

  private final Memory memory;
  private long[] keys = {};
  private @Nullable Object[] values = {};
  private int size;
  // Drawn anew for each table: filling one in the order of another would make it cluster.
  private long multiplier;

  public LongMap(Memory memory) {
    this.memory = memory;
    memory.add(FIXED_BYTES);
    resize(MIN_CAPACITY);
  }

  public int size() {
    return size;
  }

  public @Nullable V get(long key) {
    return at(slotOf(key));
  }

  /** Returns the value that was replaced. */
  public @Nullable V put(long key, V value) {
    int slot = slotOf(key);
    V old = at(slot);
    keys[slot] = key;
    values[slot] = value;
    if (old == null && ++size > keys.length / 4 * 3) {
      resize(2 * keys.length);
    }
    return old;
  }

  public @Nullable V remove(long key) {
    int hole = slotOf(key);
    V old = at(hole);
    if (old == null) {
      return null;
    }
    // Closes the hole with the later entries of its run, so that no tombstone is needed.
    int mask = keys.length - 1;
    for (int next = (hole + 1) & mask; values[next] != null; next = (next + 1) & mask) {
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

  /** Empties the map, and returns what it held. */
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

  /** Tells the memory that this map is being dropped. */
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

  private int slotOf(long key) {
    int slot = home(key);
    while (values[slot] != null && keys[slot] != key) {
      slot = (slot + 1) & (keys.length - 1);
    }
    return slot;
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
        int slot = slotOf(oldKeys[i]);
        keys[slot] = oldKeys[i];
        values[slot] = oldValues[i];
      }
    }
  }
}
