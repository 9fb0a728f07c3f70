package io.pgreflex.host.monitor;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.feed.Pipeline;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Result;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Slot;
import io.pgreflex.store.Ledger;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one database's figures again and again, on a thread and a connection of its own. So nobody
 * who asks for them waits for a database, and no pipeline waits for them.
 */
final class Survey implements Runnable {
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
  private final List<Site> sites;
  private final WriteRate rate = new WriteRate();
  private volatile Findings findings = new Findings();

  Survey(ConnectionSettings database, List<Pipeline> pipelines, List<Site> allSites) {
    this.database = database;
    stored = pipelines.stream().filter(p -> database.equals(p.plan().state().database())).toList();
    sites = allSites.stream().filter(site -> site.connection().equals(database)).toList();
  }

  /** Nothing while the database cannot be reached. */
  Findings findings() {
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
        findings = new Findings();
      }
      Backoff.sleep(PAUSE);
    }
  }

  private Findings read(Session session) {
    Findings found = new Findings();
    for (Pipeline pipeline : stored) {
      String id = pipeline.plan().id();
      Ledger.read(session, id, pipeline.isStandingBy()).ifPresent(it -> found.ledgers.put(id, it));
    }
    if (!sites.isEmpty()) {
      readServer(session, found);
    }
    return found;
  }

  private void readServer(Session session, Findings found) {
    Result server = session.query(SERVER).get(0);
    rate.observe(server.number(0), System.nanoTime());
    Long limit = server.number(1) < 0 ? null : server.number(1);
    List<Slot> slots = Slot.all(session::script);
    for (Site site : sites) {
      slots.stream()
          .filter(site.slot())
          .forEach(slot -> found.addWal(site.source(), wal(slot, limit)));
      if (site.listens()) {
        found.queueUsage.put(site.source(), Double.valueOf(server.text(2)));
      }
    }
  }

  private Reading.Wal wal(Slot slot, @Nullable Long limit) {
    // The server gives a lost slot no headroom at all, and an endangered one less than none.
    Long headroom =
        limit == null ? null : Math.max(0, requireNonNullElse(slot.headroomBytes(), 0L));
    return new Reading.Wal(
        slot.retainedBytes(), limit, headroom, headroom == null ? null : rate.secondsFor(headroom));
  }
}
