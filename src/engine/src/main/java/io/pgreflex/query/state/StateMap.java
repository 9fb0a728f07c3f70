package io.pgreflex.query.state;

import io.netty.buffer.Unpooled;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Values by id: the one structure that all of a query's state is kept in. The values are objects in
 * the heap while there is room, and those that are used least go to the disk when there is not.
 *
 * <p>Any call on any map of the query may evict. So whoever changes a value must {@link #put} it
 * again afterwards, and may not count on getting the same instance twice.
 */
public final class StateMap<V> {
  /** The ids are divided into this many slices of equal width, by their first bits. */
  public static final int SLICES = 1 << 24;

  // A large map is in segments, so that no step needs much time or memory at once.
  private static final int SEGMENTS = 256;
  private static final int SPLIT_AT = 4096;
  private static final int SLICE_SHIFT = 40;

  private final StateStorage storage;
  private final KeySpace keys;
  private final StateCodec<V> codec;
  private CacheSegment[] segments = {new CacheSegment(true)};
  private boolean isOnDisk;
  private boolean hasEvicted;
  private boolean isUnused = true;
  // An id that the disk was just seen to lack. It is usually put next.
  private @Nullable RowId absent;

  StateMap(StateStorage storage, KeySpace keys, StateCodec<V> codec) {
    this.storage = storage;
    this.keys = keys;
    this.codec = codec;
    storage.keep(
        out -> out.writeBoolean(isOnDisk).writeInt(segments.length),
        in -> {
          isOnDisk = in.readBoolean();
          isUnused = !isOnDisk;
          segments = newSegments(in.readInt(), !isOnDisk);
        });
  }

  /** How many slices hold about this many of all entries. */
  public static int slicesWith(int wanted, long all) {
    return (int) Math.max(1, Math.min(SLICES, (long) SLICES * wanted / Math.max(1, all)));
  }

  public @Nullable V get(RowId id) {
    CacheSegment segment = segmentOf(id.high());
    Object cached = segment.get(id);
    if (cached != null || segment.isComplete || id.equals(absent)) {
      return cached == null || cached == CacheSegment.REMOVED ? null : cast(cached);
    }
    byte[] stored = keys.get(key(id));
    if (stored == null) {
      absent = id;
      return null;
    }
    V value = decode(id, stored);
    storage.grow(cache(segment, id, value, CacheSegment.STORED));
    return value;
  }

  public void put(RowId id, V value) {
    CacheSegment segment = segmentOf(id.high());
    boolean isNew = segment.isComplete || id.equals(absent);
    absent = null;
    isUnused = false;
    storage.grow(cache(segment, id, value, CacheSegment.DIRTY | (isNew ? 0 : CacheSegment.STORED)));
  }

  public void remove(RowId id) {
    CacheSegment segment = segmentOf(id.high());
    long before = segment.bytes();
    segment.remove(id);
    storage.grow(segment.bytes() - before);
  }

  /** Whether nothing has been put since it was last cleared. */
  public boolean isUnused() {
    return isUnused;
  }

  /** Whether it has had to make room since it was loaded. */
  public boolean hasEvicted() {
    return hasEvicted;
  }

  public boolean isInHeap() {
    return !isOnDisk || Stream.of(segments).allMatch(segment -> segment.isComplete);
  }

  /** Visits the entries in any order. The action must not change this map. */
  public void forEach(BiConsumer<RowId, V> action) {
    forEachIn(0, SLICES, action);
  }

  /** The same for the slices in [from, to). */
  public void forEachIn(int from, int to, BiConsumer<RowId, V> action) {
    for (int start = from; start < Math.min(to, SLICES); ) {
      int width = SLICES / segments.length;
      CacheSegment segment = segments[start / width];
      int first = start;
      int end = Math.min(to, (start / width + 1) * width);
      if (segment.isComplete) {
        segment.forEach(
            (id, value) -> {
              int slice = (int) (id.high() >>> SLICE_SHIFT);
              if (first <= slice && slice < end) {
                action.accept(id, cast(value));
              }
            });
      } else {
        var unused = writeBack(segment, Integer.MAX_VALUE);
        scan(
            first,
            end,
            (id, value) -> {
              action.accept(id, value);
              return true;
            });
      }
      start = end;
    }
  }

  public void clear() {
    long before = bytes();
    if (isOnDisk) {
      keys.clear();
    }
    if (segments.length > 1) {
      segments = newSegments(1, true);
    }
    segments[0].clear();
    isOnDisk = false;
    isUnused = true;
    storage.adjust(bytes() - before);
  }

  int segments() {
    return segments.length;
  }

  long dirty() {
    return Stream.of(segments).mapToLong(CacheSegment::dirty).sum();
  }

  void evict(int number) {
    CacheSegment segment = segments[number];
    long before = segment.bytes();
    segment.evict(this::write);
    hasEvicted = true;
    storage.adjust(segment.bytes() - before);
  }

  /** Writes at most this many entries of a segment, which stay in the heap. Returns how many. */
  int writeBack(int number, int limit) {
    return writeBack(segments[number], limit);
  }

  /** Reads a segment into the heap. Returns false if that would take more than these bytes. */
  boolean load(int number, long room) {
    CacheSegment segment = segments[number];
    if (!segment.isComplete) {
      long before = segment.bytes();
      int width = SLICES / segments.length;
      scan(
          number * width,
          (number + 1) * width,
          (id, value) -> {
            if (!segment.has(id)) {
              segment.put(id, value, codec.heapBytes(value), CacheSegment.STORED);
            }
            return segment.bytes() - before <= room;
          });
      segment.isComplete = segment.bytes() - before <= room;
      storage.adjust(segment.bytes() - before);
    }
    return segment.isComplete;
  }

  /** Returns by how much the heap has grown. */
  private long cache(CacheSegment segment, RowId id, V value, int marks) {
    long before = segment.bytes();
    segment.put(id, value, codec.heapBytes(value), marks);
    if (segment.size() < SPLIT_AT || segments.length > 1) {
      return segment.bytes() - before;
    }
    segments = newSegments(SEGMENTS, segment.isComplete);
    segment.moveTo(this::segmentOf);
    return bytes() - before;
  }

  private int writeBack(CacheSegment segment, int limit) {
    long before = segment.bytes();
    int written = segment.writeBack(limit, this::write);
    storage.adjust(segment.bytes() - before);
    return written;
  }

  private void write(RowId id, Object value) {
    isOnDisk = true;
    if (value == CacheSegment.REMOVED) {
      keys.delete(key(id));
    } else {
      keys.put(key(id), out -> codec.write(cast(value), out));
    }
  }

  private void scan(int from, int to, BiPredicate<RowId, V> visitor) {
    keys.scan(
        startOf(from),
        to == SLICES ? keys.end() : startOf(to),
        (key, stored) -> {
          RowId id = new RowId(key.getLong(), key.getLong());
          return visitor.test(id, decode(id, stored));
        });
  }

  private V decode(RowId id, byte[] stored) {
    return codec.read(id, Unpooled.wrappedBuffer(stored));
  }

  private byte[] startOf(int slice) {
    return keys.key((long) slice << SLICE_SHIFT);
  }

  private byte[] key(RowId id) {
    return keys.key(id.high(), id.low());
  }

  private CacheSegment segmentOf(long high) {
    return segments[(int) (high >>> (Long.SIZE - Byte.SIZE)) & (segments.length - 1)];
  }

  private long bytes() {
    long bytes = 0;
    for (CacheSegment segment : segments) {
      bytes += segment.bytes();
    }
    return bytes;
  }

  private static CacheSegment[] newSegments(int count, boolean areComplete) {
    return Stream.generate(() -> new CacheSegment(areComplete))
        .limit(count)
        .toArray(CacheSegment[]::new);
  }

  @SuppressWarnings("unchecked")
  private V cast(Object value) {
    return (V) value;
  }
}
