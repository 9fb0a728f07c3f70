package io.pgreflex.source.poll;

import io.pgreflex.postgres.CatalogConnection;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/**
 * The transactions that were open when a row was seen. Any of them may still commit a row with a
 * lower watermark; once all have ended, none can.
 *
 * <p>They are known by their virtual ids, as CREATE INDEX CONCURRENTLY knows them. A real id comes
 * only with the first write, which may be long after {@code now()} was fixed.
 */
final class OpenTransactions {
  private static final Logger LOG = Logger.getLogger(OpenTransactions.class);
  private static final long REPORT_AFTER_NANOS = TimeUnit.SECONDS.toNanos(30);
  // Autovacuum has no user. These columns are shown to every role.
  private static final String RUNNING =
      """
      SELECT 'process ' || pid || ' (' || virtualxid || ')'
      FROM pg_locks JOIN pg_stat_activity USING (pid)
      WHERE locktype = 'virtualxid' AND mode = 'ExclusiveLock' AND pid <> pg_backend_pid()
        AND datname = current_database() AND usesysid IS NOT NULL""";
  private static final String PREPARED =
      """
      SELECT 'prepared transaction ' || transaction FROM pg_prepared_xacts
      WHERE database = current_database()""";

  private final CatalogConnection catalog;
  // A running transaction may become a prepared one, so prepared ones are listed second.
  private final Deque<String> stages = new ArrayDeque<>(List.of(RUNNING, PREPARED));
  private final Set<String> open = new TreeSet<>();
  private long reportAt = System.nanoTime() + REPORT_AFTER_NANOS;

  OpenTransactions(CatalogConnection catalog) {
    this.catalog = catalog;
  }

  /** The first call notes which transactions are open. */
  boolean haveEnded(String source) {
    while (!stages.isEmpty()) {
      List<String> now = catalog.texts(stages.getFirst());
      if (open.isEmpty()) {
        open.addAll(now);
      } else {
        open.retainAll(now);
      }
      if (!open.isEmpty()) {
        report(source);
        return false;
      }
      stages.removeFirst();
    }
    return true;
  }

  private void report(String source) {
    if (System.nanoTime() - reportAt > 0) {
      reportAt += 10 * REPORT_AFTER_NANOS;
      LOG.warnf(
          "Source %s has new rows, and waits for older transactions that could still write before them: %s.",
          source, String.join(", ", open));
    }
  }
}
