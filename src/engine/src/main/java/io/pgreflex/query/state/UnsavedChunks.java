package io.pgreflex.query.state;

import static java.util.Objects.requireNonNull;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.List;

/**
 * The chunks of the next savepoint. Those of a transaction that is too large for the memory wait on
 * the disk.
 */
final class UnsavedChunks {
  private static final long MIN_IN_HEAP = 2 << 20;

  private final StateStorage storage;
  private final KeySpace keys;
  private List<byte[]> inHeap = new ArrayList<>();
  private long heapBytes;
  private long bytes;
  // The numbers of the chunks on the disk: earlier savepoints' from kept, and this one's from
  // first.
  private long kept;
  private long first;
  private long next;

  UnsavedChunks(StateStorage storage) {
    this.storage = storage;
    keys = storage.newKeySpace();
    storage.keep(
        out -> out.writeLong(kept).writeLong(next),
        in -> {
          kept = in.readLong();
          first = in.readLong();
          next = first;
        });
  }

  long bytes() {
    return bytes;
  }

  /** Whether they take a good part of the memory. */
  boolean areMany() {
    return bytes > limit() / 2;
  }

  void add(byte[] chunk) {
    inHeap.add(chunk);
    bytes += chunk.length;
    heapBytes += chunk.length;
    storage.adjust(chunk.length);
    if (heapBytes > limit() && storage.heapBytes() + MIN_IN_HEAP > storage.heapBudget() / 8 * 7) {
      storage.disk.setNeeded();
      takeFromHeap().forEach(each -> keys.put(keys.key(next++), each));
    }
  }

  /** Any thread may read the list, until {@link #deleteTaken} is called. */
  List<byte[]> take() {
    long from = first;
    int onDisk = Math.toIntExact(next - first);
    List<byte[]> rest = takeFromHeap();
    first = next;
    bytes = 0;
    return new AbstractList<>() {
      @Override
      public byte[] get(int index) {
        return index < onDisk
            ? requireNonNull(keys.get(keys.key(from + index)))
            : rest.get(index - onDisk);
      }

      @Override
      public int size() {
        return onDisk + rest.size();
      }
    };
  }

  void deleteTaken() {
    if (kept < first) {
      keys.deleteBefore(keys.key(first));
      kept = first;
    }
  }

  private List<byte[]> takeFromHeap() {
    List<byte[]> taken = inHeap;
    inHeap = new ArrayList<>();
    storage.adjust(-heapBytes);
    heapBytes = 0;
    return taken;
  }

  private long limit() {
    return Math.max(MIN_IN_HEAP, storage.heapBudget() / 4);
  }
}
