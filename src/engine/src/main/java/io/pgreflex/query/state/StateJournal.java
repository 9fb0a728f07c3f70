package io.pgreflex.query.state;

import static java.util.Objects.requireNonNull;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Logs the changes to a query's stores, and keeps that log short.
 *
 * <p>Once the saved chunks hold more garbage than live rows, a sweep begins: each save also writes
 * some slices again. When all have been written, the chunks from before the sweep can go.
 */
public final class StateJournal {
  // Below these sizes, compaction would cost more than it saves.
  private static final long MIN_GARBAGE = 1 << 16;
  private static final long MIN_SLICE = 1 << 20;
  // A chunk's cost in a table besides its bytes, so that many tiny chunks are compacted too.
  private static final long CHUNK_OVERHEAD = 128;
  private static final int NO_SWEEP = -1;
  private static final int SWEEP_STEP = StateMap.SLICES / 256;

  private final StateStorage storage;
  private final UnsavedChunks full;
  private final ChunkCodec unsaved;
  private final NavigableMap<String, RowStore> byName = new TreeMap<>();
  private List<RowStore> stores = List.of();
  private boolean logging = true;
  private boolean following;
  private boolean overflowed;
  private long nextCheck = MIN_SLICE;
  private long changes;
  private StateStamp stamp = StateStamp.NONE;
  private long keepFrom;
  private long savedBytes;
  private int sweptSlices = NO_SWEEP;
  private long sweepFrom;
  private long sweepBytes;

  public StateJournal(StateStorage storage) {
    this.storage = storage;
    full = new UnsavedChunks(storage);
    unsaved = new ChunkCodec(full);
    storage.keep(
        out ->
            out.writeLong(stamp.number())
                .writeLong(stamp.hash())
                .writeLong(keepFrom)
                .writeLong(savedBytes),
        in -> {
          stamp = new StateStamp(in.readLong(), in.readLong());
          keepFrom = in.readLong();
          savedBytes = in.readLong();
        });
  }

  /** Stores are numbered by name, so the saved form does not depend on the order of planning. */
  public RowStore newStore(String name) {
    if (byName.containsKey(name)) {
      return newStore(name + "'");
    }
    RowStore store = new RowStore(this, storage);
    byName.put(name, store);
    stores = List.copyOf(byName.values());
    for (int i = 0; i < stores.size(); i++) {
      stores.get(i).number(i);
    }
    return store;
  }

  /** Fills the stores from those of another plan of the same text. */
  public void copyFrom(StateJournal other) {
    byName.forEach((name, store) -> requireNonNull(other.byName.get(name)).forEach(store::put));
  }

  /** Grows with every change to a store. */
  public long changes() {
    return changes;
  }

  /** Whether the unsaved changes, which are a second copy of their rows, take much room. */
  public boolean isSaveUrgent() {
    return full.areMany();
  }

  public long nextNumber() {
    return stamp.number() + 1;
  }

  /** That of the last chunk that was saved or loaded. */
  public StateStamp stamp() {
    return stamp;
  }

  public boolean hasUnsavedChanges() {
    return unsaved.bytes() > 0 || overflowed;
  }

  /**
   * Runs work during which the stores' changes come from saved chunks. They are not logged again,
   * and each store's follower is told of them.
   */
  public void follow(Runnable work) {
    following = true;
    try {
      work.run();
    } finally {
      following = false;
    }
  }

  boolean isFollowing() {
    return following;
  }

  public long keepFrom() {
    return keepFrom;
  }

  /**
   * The chunks of the changes since the last call, numbered from {@link #nextNumber}. Those of the
   * last call must have been stored.
   */
  public List<byte[]> save() {
    full.deleteTaken();
    if (!hasUnsavedChanges()) {
      return List.of();
    }
    long live = liveBytes();
    boolean wasteful = savedBytes + unsaved.bytes() - live > Math.max(live, MIN_GARBAGE);
    if (overflowed || (wasteful && sweptSlices == NO_SWEEP)) {
      sweptSlices = 0;
      sweepFrom = nextNumber();
      sweepBytes = 0;
    }
    if (sweptSlices != NO_SWEEP) {
      // Twice the pace of the changes, so that the sweep always gets ahead of the garbage.
      sweep(
          overflowed ? Long.MAX_VALUE : unsaved.bytes() + Math.max(MIN_SLICE, 2 * unsaved.bytes()));
    }
    unsaved.touch();
    long bytes = unsaved.bytes();
    List<byte[]> chunks = unsaved.take();
    bytes += CHUNK_OVERHEAD * chunks.size();
    stamp =
        StateStamp.of(
            stamp.number() + chunks.size(), ByteBuffer.wrap(chunks.get(chunks.size() - 1)));
    savedBytes += bytes;
    sweepBytes += bytes;
    nextCheck = MIN_SLICE;
    if (sweptSlices == StateMap.SLICES) {
      keepFrom = sweepFrom;
      savedBytes = sweepBytes;
      sweptSlices = NO_SWEEP;
    }
    return chunks;
  }

  /** Returns false if the chunk is out of sequence, damaged, or of another version. */
  public boolean load(long number, ByteBuffer chunk) {
    if (savedBytes == 0) {
      keepFrom = number;
    } else if (number != nextNumber()) {
      return false;
    }
    stamp = StateStamp.of(number, chunk);
    savedBytes += chunk.remaining() + CHUNK_OVERHEAD;
    logging = false;
    try {
      return ChunkCodec.apply(chunk, stores);
    } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
      return false;
    } finally {
      logging = true;
    }
  }

  void put(int store, byte[] row) {
    if (accepts()) {
      unsaved.put(store, row);
    }
  }

  void remove(int store, RowId id) {
    if (accepts()) {
      unsaved.remove(store, id);
    }
  }

  void clear(int store) {
    if (accepts()) {
      unsaved.clear(store);
    }
  }

  // A log that outgrows the rows themselves is dropped, and the next save writes them all instead.
  private boolean accepts() {
    changes++;
    if (unsaved.bytes() > nextCheck) {
      nextCheck = unsaved.bytes() + MIN_SLICE;
      if (unsaved.bytes() > 2 * liveBytes()) {
        unsaved.take();
        overflowed = true;
      }
    }
    return logging && !following && !overflowed;
  }

  private void sweep(long untilBytes) {
    overflowed = false;
    nextCheck = Long.MAX_VALUE;
    for (;
        sweptSlices < StateMap.SLICES && unsaved.bytes() < untilBytes;
        sweptSlices += SWEEP_STEP) {
      for (RowStore store : stores) {
        store.rewrite(sweptSlices, sweptSlices + SWEEP_STEP);
      }
    }
  }

  private long liveBytes() {
    return stores.stream().mapToLong(RowStore::savedBytes).sum();
  }
}
