package io.pgreflex.query.state;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.disk.DiskCache;
import io.pgreflex.query.disk.NativeMemory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Holds the maps of one query, and keeps them within its memory by evicting to the disk. */
public final class StateStorage implements AutoCloseable {
  /** The budget is looked at again after this much growth. */
  static final long STEP = 1 << 17;

  private static final long MIN_HEAP = 1 << 11;
  private static final long MIN_NATIVE = 1 << 20;
  private static final long MAX_NATIVE = 256 << 20;

  /** State of a bounded size that is not in a map, such as a counter. */
  record Variable(Consumer<ByteBuf> writer, Consumer<ByteBuf> reader) {}

  final DiskCache disk;
  final List<StateMap<?>> maps = new ArrayList<>();
  final List<Variable> variables = new ArrayList<>();
  private final QueryMemory memory;
  private final SegmentCursor hand = new SegmentCursor(maps);
  private int keySpaces;
  private long heapBytes;
  private long nativeBytes;
  private long checkAt = MIN_HEAP;

  /** Nothing is written to the folder until the disk is needed. */
  public StateStorage(String query, @Nullable Integer limitMb, Path folder) {
    memory = new QueryMemory(limitMb);
    disk = new DiskCache(query, folder, this::reserveNativeMemory);
  }

  /** For a plan that is given no rows. */
  public static StateStorage unused() {
    return new StateStorage("", null, Path.of(""));
  }

  static byte[] encode(Consumer<ByteBuf> writer) {
    ByteBuf out = Unpooled.buffer(Long.SIZE);
    writer.accept(out);
    return ByteBufUtil.getBytes(out);
  }

  /** A plan always makes its maps in the same order, which is how a checkpoint fits them. */
  public <V> StateMap<V> newMap(StateCodec<V> codec) {
    StateMap<V> map = new StateMap<>(this, newKeySpace(), codec);
    maps.add(map);
    return map;
  }

  public KeySpace newKeySpace() {
    return new KeySpace(disk, keySpaces++);
  }

  /** Has a {@link Variable} written to each checkpoint. */
  public void keep(Consumer<ByteBuf> writer, Consumer<ByteBuf> reader) {
    variables.add(new Variable(writer, reader));
  }

  /** About how much memory the query holds, in the heap and outside it. */
  public long bytes() {
    return heapBytes + (disk.isOpen() ? nativeBytes : 0);
  }

  /** Whether a part of its state is only on the disk. */
  public boolean isPartlyOnDisk() {
    return !maps.stream().allMatch(StateMap::isInHeap);
  }

  public Path folder() {
    return disk.folder();
  }

  @Override
  public void close() {
    disk.close();
    var unused = memory.budget(0);
  }

  /** What the query may hold in the heap. */
  long heapBudget() {
    return Math.max(MIN_HEAP, memory.budget(bytes()) - (bytes() - heapBytes));
  }

  long heapBytes() {
    return heapBytes;
  }

  /** Counts a change, and may evict. */
  void grow(long change) {
    heapBytes += change;
    if (heapBytes > checkAt) {
      keepToBudget();
    }
  }

  /** Counts a change at a moment at which nothing may be evicted. */
  void adjust(long change) {
    heapBytes += change;
  }

  void keepToBudget() {
    long budget = heapBudget();
    if (heapBytes > budget) {
      // Loading a large query is one long call, which a stop must be able to end.
      if (Thread.currentThread().isInterrupted()) {
        throw Fault.interrupted();
      }
      disk.setNeeded();
      // The first lap may find that all have been used, and the cursor may be in the middle of one.
      for (int laps = 0;
          heapBytes > budget - budget / 32 && laps < 3;
          laps += hand.advance() ? 0 : 1) {
        hand.map().evict(hand.segment());
      }
    }
    checkAt = Math.max(heapBytes + MIN_HEAP, Math.min(budget, heapBytes + STEP));
  }

  private NativeMemory reserveNativeMemory() {
    nativeBytes = Math.min(MAX_NATIVE, Math.max(MIN_NATIVE, memory.budget(heapBytes) / 3));
    return new NativeMemory(nativeBytes, !memory.hasOwnLimit());
  }
}
