package io.pgreflex.query.state;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * An estimate of the heap that one query holds. Every structure that grows reports here, so that
 * the query stops before the process runs out of memory.
 */
public final class QueryMemory {
  private static final long MB = 1 << 20;
  private static final long STEP = MB / 8;
  private static final int DEFAULT_PERCENT = 50;
  private static final int MOST_PERCENT = 75;
  // A discarded query counts until it is garbage-collected, since it holds heap until then.
  private static final Map<QueryMemory, Long> ALL = new WeakHashMap<>();

  private final String query;
  private final @Nullable Integer limitMb;
  private long bytes;
  private long checked;

  /** Without a limit, the query shares half of the heap with the other queries. */
  public QueryMemory(String query, @Nullable Integer limitMb) {
    this.query = query;
    this.limitMb = limitMb;
  }

  public long bytes() {
    return bytes;
  }

  /** How much the query may still grow. */
  public long room() {
    long shared = share() - totalOfAll();
    return limitMb == null ? shared : Math.min(shared, limitMb * MB - bytes);
  }

  /** Throws a SETUP fault past the limit, after which the query must be discarded. */
  public void add(long change) {
    bytes += change;
    if (Math.abs(bytes - checked) >= STEP) {
      checked = bytes;
      long total = totalOfAll();
      if (change > 0) {
        check(total);
      }
    }
  }

  private void check(long total) {
    if (limitMb != null && bytes > limitMb * MB) {
      throw exceeded("its memoryLimitMb of " + limitMb, "Raise memoryLimitMb");
    }
    if (total > share()) {
      System.gc();
      if (totalOfAll() > share()) {
        throw exceeded(
            "the %d MB (%d%% of the heap) that all queries share"
                .formatted(share() / MB, percent()),
            "Give the process a larger heap with -Xmx");
      }
    }
  }

  private int percent() {
    return limitMb == null ? DEFAULT_PERCENT : MOST_PERCENT;
  }

  private long share() {
    return Runtime.getRuntime().maxMemory() / 100 * percent();
  }

  private long totalOfAll() {
    synchronized (ALL) {
      ALL.put(this, bytes);
      return ALL.values().stream().mapToLong(Long::longValue).sum();
    }
  }

  private Fault exceeded(String limit, String remedy) {
    return new Fault(
        FailureCode.MEMORY_LIMIT,
        "Query %s holds %d MB and needs more than %s.".formatted(query, bytes / MB, limit),
        remedy + ", or make the query keep less: fewer columns, or a WHERE on each table.");
  }
}
