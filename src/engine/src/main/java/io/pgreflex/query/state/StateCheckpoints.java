package io.pgreflex.query.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.Unpooled;
import io.pgreflex.event.Hash;
import io.pgreflex.query.disk.DiskCache;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Writes checkpoints of a query's state to the local disk, so that a start need not rebuild it, and
 * opens them. A query that fits its memory does this only when its source has time to spare.
 */
public final class StateCheckpoints {
  // Raise it with any change to what an operator writes to the disk.
  private static final int FORMAT = 1;
  // Less than this is rebuilt in a fraction of a second.
  private static final long WORTHWHILE_BYTES = 32 << 20;
  private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(30);
  // Entries to write in one step: a few milliseconds' worth, or enough to outrun a busy source.
  private static final int IDLE_STEP = 4000;
  private static final int BUSY_STEP = 30_000;
  private static final int MOST_AT_A_STOP = 2_000_000;
  private static final Pattern NAME =
      Pattern.compile("([0-7]\\p{XDigit}{15})-(\\p{XDigit}{16})-\\p{XDigit}+");

  private final StateStorage storage;
  private final DiskCache disk;
  private final KeySpace variables;
  private final Supplier<String> plan;
  private final SegmentCursor writing;
  private @Nullable SegmentCursor loading;
  private StateStamp last = StateStamp.NONE;
  private long dueAt = System.nanoTime();
  private boolean isWrittenBack;
  private boolean hasOlder;

  /**
   * @param plan gives a text that differs between any two plans whose states differ
   */
  public StateCheckpoints(StateStorage storage, Supplier<String> plan) {
    this.storage = storage;
    this.disk = storage.disk;
    this.plan = plan;
    variables = storage.newKeySpace();
    writing = new SegmentCursor(storage.maps);
  }

  /** Gives an empty query the state of the latest checkpoint that fits. Returns whether one did. */
  public boolean restore(Predicate<StateStamp> fits) {
    for (String name : disk.checkpoints()) {
      StateStamp stamp = stampOf(name);
      List<byte[]> values = new ArrayList<>();
      if (stamp.number() >= 0
          && nameOf(stamp).equals(name)
          && fits.test(stamp)
          && disk.restore(name, store -> read(name, values))) {
        for (int i = 0; i < storage.variables.size(); i++) {
          storage.variables.get(i).reader().accept(Unpooled.wrappedBuffer(values.get(i + 1)));
        }
        last = stamp;
        loading = new SegmentCursor(storage.maps);
        break;
      }
    }
    hasOlder = true;
    deleteOlder();
    return !last.equals(StateStamp.NONE);
  }

  /**
   * Does a little of the work that is due, between two transactions. Returns whether more is.
   *
   * @param saved the stamp of the latest savepoint
   * @param isAtSavepoint whether nothing has changed since
   */
  public boolean step(StateStamp saved, boolean isAtSavepoint, boolean idle) {
    storage.keepToBudget();
    if (idle && loading != null) {
      loadNext(loading);
      return true;
    } else if (!(idle || disk.isNeeded()) || System.nanoTime() - dueAt < 0 || !isWanted(saved)) {
      return false;
    } else if (!isWrittenBack) {
      writeBack(idle ? IDLE_STEP : BUSY_STEP);
      return true;
    } else if (isAtSavepoint) {
      write(saved);
    }
    return false;
  }

  /** Writes a last one for a query that is at its savepoint, unless that would take long. */
  public void finish(StateStamp saved) {
    if (storage.maps.stream().mapToLong(StateMap::dirty).sum() <= MOST_AT_A_STOP
        && isWanted(saved)) {
      write(saved);
    }
  }

  /** Call it once the savepoint of the latest checkpoint is known to be stored. */
  public void deleteOlder() {
    if (hasOlder) {
      hasOlder = false;
      disk.deleteCheckpoints(name -> !name.equals(nameOf(last)));
    }
  }

  public boolean hasFailed() {
    return disk.hasFailed();
  }

  private boolean isWanted(StateStamp saved) {
    return !saved.equals(last)
        && (disk.isOpen() || storage.heapBytes() > WORTHWHILE_BYTES)
        && disk.tryToOpen();
  }

  /** A query that fits its memory thus gets as fast as one that was rebuilt. */
  private void loadNext(SegmentCursor cursor) {
    long room = storage.heapBudget() / 4 * 3 - storage.heapBytes();
    if (disk.isNeeded() || !cursor.map().load(cursor.segment(), room) || !cursor.advance()) {
      loading = null;
    }
  }

  private void writeBack(int limit) {
    for (int left = limit; left > 0 && !isWrittenBack; ) {
      left -= writing.map().writeBack(writing.segment(), left);
      isWrittenBack = left > 0 && !writing.advance();
    }
  }

  private void write(StateStamp saved) {
    for (StateMap<?> map : storage.maps) {
      for (int segment = 0; segment < map.segments(); segment++) {
        var unused = map.writeBack(segment, Integer.MAX_VALUE);
      }
    }
    // Backwards, since writing a value may add to an earlier variable: the table of types.
    for (int i = storage.variables.size(); i > 0; i--) {
      variables.put(variables.key(i), storage.variables.get(i - 1).writer());
    }
    variables.put(variables.key(0), nameOf(saved).getBytes(UTF_8));
    deleteOlder();
    disk.checkpoint(nameOf(saved));
    hasOlder = true;
    last = saved;
    isWrittenBack = false;
    dueAt = System.nanoTime() + INTERVAL_NANOS;
  }

  /** The name is inside too, since a torn list of files can make a store open as an earlier one. */
  private boolean read(String name, List<byte[]> values) {
    variables.scan(variables.key(), variables.end(), (key, value) -> values.add(value));
    return values.size() == storage.variables.size() + 1
        && name.equals(new String(values.get(0), UTF_8));
  }

  private String nameOf(StateStamp stamp) {
    String release = FORMAT + " " + StateCheckpoints.class.getPackage().getImplementationVersion();
    return "%016x-%016x-%s".formatted(stamp.number(), stamp.hash(), Hash.hex(release + plan.get()));
  }

  private static StateStamp stampOf(String name) {
    Matcher parts = NAME.matcher(name);
    return parts.matches()
        ? new StateStamp(
            Long.parseLong(parts.group(1), 16), Long.parseUnsignedLong(parts.group(2), 16))
        : StateStamp.NONE;
  }
}
