package io.pgreflex.query.state;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;

/**
 * Guards short-lived allocations, which {@link StateStorage} does not count: a large value while it
 * is parsed, computed or written. Callers check before they allocate, because the process exits on
 * an OutOfMemoryError.
 */
public final class TransientMemory {
  private static final long HEAP = Runtime.getRuntime().maxMemory();
  // The rest is for the other threads, and for a collector that cannot use every gap.
  private static final long USABLE = HEAP / 100 * 85;
  private static final long NEGLIGIBLE = HEAP / 2048;

  private TransientMemory() {}

  /** Throws a fault, which stops the query, if the heap has no room for that many bytes. */
  public static void require(long bytes) {
    if (bytes > NEGLIGIBLE && bytes > free()) {
      System.gc();
      if (bytes > free()) {
        throw new Fault(
            FailureCode.NO_ROOM,
            "One row or value of the query needs about %d MB to compute and deliver, and the heap of %d MB has no room for that."
                .formatted(Math.max(1, bytes >> 20), HEAP >> 20),
            "Give the process a larger heap with -Xmx, or make the value smaller, as with smaller groups for collect().");
      }
    }
  }

  private static long free() {
    Runtime runtime = Runtime.getRuntime();
    return USABLE - (runtime.totalMemory() - runtime.freeMemory());
  }
}
