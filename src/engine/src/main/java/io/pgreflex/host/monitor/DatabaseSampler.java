package io.pgreflex.host.monitor;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.feed.Pipeline;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.store.StoredFigures;
import static java.util.Objects.requireNonNullElse;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one database's figures again and again, on a thread and a connection of its own. So nobody
 * who asks for them waits for a database, and no pipeline waits for them.
 */
final class DatabaseSampler implements Runnable {
  private static final Duration PAUSE = Duration.ofSeconds(2);
  private static final Duration PATIENCE = Duration.ofSeconds(10);
  // Counting many dead letters takes at most a twentieth of one backend's time.
  private static final int REST = 19;
  private static final String SERVER =
      """
      SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()
                  ELSE pg_current_wal_lsn() END - '0/0',
             pg_size_bytes(current_setting('max_slot_wal_keep_size')),
             pg_notification_queue_usage()
      """;

  private final ConnectionSettings database;
  private final List<Pipeline> stored;
  private final List<MonitoredDatabase> sites;
  private final WriteRate rate = new WriteRate();
  private volatile DatabaseFigures findings = new DatabaseFigures();

  DatabaseSampler(
      ConnectionSettings database, List<Pipeline> pipelines, List<MonitoredDatabase> allSites) {
    this.database = database;
    stored = pipelines.stream().filter(p -> database.equals(p.plan().state().database())).toList();
    sites = allSites.stream().filter(site -> site.connection().equals(database)).toList();
  }

  /** Nothing while the database cannot be reached. */
  DatabaseFigures findings() {
    return findings;
  }

  @Override
  public void run() {
    while (true) {
      try (Session session = Session.open(database, "monitor")) {
        while (true) {
          session.patience(PATIENCE);
          Backoff.restAfter(() -> findings = read(session), REST, PAUSE);
        }
      } catch (Fault reportedByThePipeline) {
        findings = new DatabaseFigures();
      }
      Backoff.sleep(PAUSE);
    }
  }

  private DatabaseFigures read(Session session) {
    DatabaseFigures found = new DatabaseFigures();
    for (Pipeline pipeline : stored) {
      String id = pipeline.plan().id();
      StoredFigures.read(session, id, pipeline.isStandingBy())
          .ifPresent(it -> found.ledgers.put(id, it));
    }
    if (!sites.isEmpty()) {
      readServer(session, found);
    }
    return found;
  }

  private void readServer(Session session, DatabaseFigures found) {
    ResultRow server = session.query(SERVER).get(0);
    rate.observe(server.number(0), System.nanoTime());
    Long limit = server.number(1) < 0 ? null : server.number(1);
    List<ReplicationSlot> slots = ReplicationSlot.all(session::script);
    for (MonitoredDatabase site : sites) {
      slots.stream()
          .filter(site.slot())
          .forEach(slot -> found.addWal(site.source(), wal(slot, limit)));
      if (site.listens()) {
        found.queueUsage.put(site.source(), Double.valueOf(server.text(2)));
      }
    }
  }

  private EntryMetrics.Wal wal(ReplicationSlot slot, @Nullable Long limit) {
    // The server gives a lost slot no headroom at all, and an endangered one less than none.
    Long headroom =
        limit == null ? null : Math.max(0, requireNonNullElse(slot.headroomBytes(), 0L));
    return new EntryMetrics.Wal(
        slot.retainedBytes(), limit, headroom, headroom == null ? null : rate.secondsFor(headroom));
  }
}
