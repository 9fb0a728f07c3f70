package io.pgreflex.query.state;

import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Divides the memory for the state of queries among them. */
final class QueryMemory {
  private static final long MB = 1 << 20;
  private static final int DEFAULT_PERCENT = 50;
  private static final int MOST_PERCENT = 75;
  // What each query holds, of those that hold much.
  private static final Map<QueryMemory, Long> ALL = new WeakHashMap<>();

  private final @Nullable Integer limitMb;

  /** Without a limit, the query shares half of the heap with the other queries. */
  QueryMemory(@Nullable Integer limitMb) {
    this.limitMb = limitMb;
  }

  boolean hasOwnLimit() {
    return limitMb != null;
  }

  /**
   * Notes what the query holds, and returns what it may hold: whatever the others leave, but at
   * least an equal share. Those that have more than theirs make way when they next ask.
   */
  long budget(long bytes) {
    long pool =
        Runtime.getRuntime().maxMemory() / 100 * (limitMb == null ? DEFAULT_PERCENT : MOST_PERCENT);
    long share;
    synchronized (ALL) {
      ALL.remove(this);
      share =
          Math.max(
              pool / (ALL.size() + 1),
              pool - ALL.values().stream().mapToLong(Long::longValue).sum());
      if (bytes >= StateStorage.STEP) {
        ALL.put(this, bytes);
      }
    }
    return limitMb == null ? share : Math.min(share, limitMb * MB);
  }
}
