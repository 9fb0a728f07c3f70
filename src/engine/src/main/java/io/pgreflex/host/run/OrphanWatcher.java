package io.pgreflex.host.run;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.definition.EffectiveConfig;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.host.monitor.HostMonitor;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.host.orphan.OrphanSearch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jboss.logging.Logger;

/** Keeps the orphans in a host's monitor up to date, for the API and the metrics. */
final class OrphanWatcher implements Runnable {
  private static final Logger LOG = Logger.getLogger(OrphanWatcher.class);
  private static final Duration INTERVAL_WITH_ORPHANS = Duration.ofSeconds(5);
  private static final Duration INTERVAL = Duration.ofMinutes(1);

  private final Supplier<EffectiveConfig> config;
  private final HostMonitor monitor;
  private final Semaphore wakeUps = new Semaphore(0);
  private final Set<String> logged = new HashSet<>();

  OrphanWatcher(Supplier<EffectiveConfig> config, HostMonitor monitor) {
    this.config = config;
    this.monitor = monitor;
  }

  /** Nothing is searched before the first call. */
  void searchAgain() {
    wakeUps.release();
  }

  @Override
  public void run() {
    try {
      wakeUps.acquire();
      while (true) {
        wakeUps.drainPermits();
        var unused = wakeUps.tryAcquire(search().toMillis(), TimeUnit.MILLISECONDS);
      }
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  /** Returns how long to wait for the next search. */
  private Duration search() {
    EffectiveConfig config = this.config.get();
    OrphanSearch search = new OrphanSearch(config, null);
    Set<String> taken = new HashSet<>(config.merged().ids());
    List<EntryMetrics> metrics = new ArrayList<>();
    for (OrphanSearch.FoundOrphan found : search.found()) {
      Orphan orphan = found.orphan();
      // An id can be orphaned on one source, and in use or orphaned on another.
      String id = taken.add(orphan.id()) ? orphan.id() : orphan.id() + " on " + orphan.source();
      metrics.add(metricsOf(orphan, id));
      // A pipeline logs its own entries.
      if (found.isPipeline() && logged.add(orphan.source())) {
        LOG.warnf("The %s %s: %s %s", orphan.kind(), id, orphan.detail(), orphan.remedy());
      }
    }
    monitor.showOrphans(metrics);
    return metrics.isEmpty() && search.faults().isEmpty() ? INTERVAL : INTERVAL_WITH_ORPHANS;
  }

  private static EntryMetrics metricsOf(Orphan orphan, String id) {
    long bytes = requireNonNullElse(orphan.backlogBytes(), 0L);
    long limit = requireNonNullElse(orphan.backlogLimitBytes(), 0L);
    Long events = orphan.backlogEvents();
    Long wal = orphan.retainedWalBytes();
    return new EntryMetrics(
        orphan.kind(),
        id,
        Orphan.STATE,
        EntryMetrics.Health.WARNING,
        orphan.detail() + " " + orphan.remedy(),
        null,
        new EntryMetrics.Traffic(0, 0, 0, 0, null),
        null,
        events == null ? null : new EntryMetrics.Backlog(events, bytes, limit),
        orphan.deadLetters(),
        orphan.missedChanges(),
        null,
        null,
        wal == null ? null : new EntryMetrics.Wal(wal, null, null, null),
        null,
        false,
        null);
  }
}
