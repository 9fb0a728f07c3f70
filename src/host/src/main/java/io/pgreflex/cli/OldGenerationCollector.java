package io.pgreflex.cli;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.time.Duration;

/**
 * Keeps the heap near what is live. In JDK 25 the serial collector grows its old generation up to
 * the heap's limit before it collects there, so a query's replaced rows would look like a leak.
 */
final class OldGenerationCollector {
  static final Duration PERIOD = Duration.ofSeconds(1);

  private static final long LEAST_BYTES = 40L << 20;

  private OldGenerationCollector() {}

  /** Collects once the old generation has doubled, so the cost is in proportion to the garbage. */
  static void collectIfDoubled() {
    for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
      if (pool.getName().equals("Tenured Gen")
          && pool.getUsage().getUsed()
              > Math.max(LEAST_BYTES, 2 * pool.getCollectionUsage().getUsed())) {
        System.gc();
      }
    }
  }
}
