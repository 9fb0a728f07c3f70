package io.pgreflex.host.monitor;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.ConfiguredReader;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.feed.Pipeline;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.store.StoredFigures;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads one database's figures periodically, on a thread and a connection of its own, so that
 * neither a page nor a pipeline ever waits for them.
 */
final class DatabaseSampler implements Runnable {
  private static final Duration INTERVAL = Duration.ofSeconds(2);
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  // Counting many dead letters takes at most a twentieth of one backend's time.
  private static final int REST_FACTOR = 19;
  private static final String SERVER =
      """
      SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn()
                  ELSE pg_current_wal_lsn() END - '0/0',
             pg_size_bytes(current_setting('max_slot_wal_keep_size')),
             pg_notification_queue_usage()
      """;

  private final ConnectionSettings database;
  private final List<Pipeline> withStateHere;
  // The readers whose slot or NOTIFY queue is in this database.
  private final List<ConfiguredReader> readers;
  private final WriteRate rate = new WriteRate();
  private volatile DatabaseFigures figures = new DatabaseFigures();

  DatabaseSampler(
      ConnectionSettings database, List<Pipeline> pipelines, List<ConfiguredReader> all) {
    this.database = database;
    withStateHere =
        pipelines.stream().filter(p -> database.equals(p.plan().state().database())).toList();
    readers = all.stream().filter(each -> each.origin().connection().equals(database)).toList();
  }

  /** Empty while the database cannot be reached. */
  DatabaseFigures figures() {
    return figures;
  }

  @Override
  public void run() {
    while (true) {
      try (Session session = Session.open(database, "monitor")) {
        while (true) {
          session.patience(TIMEOUT);
          Backoff.restAfter(() -> figures = read(session), REST_FACTOR, INTERVAL);
        }
      } catch (Fault reportedByThePipeline) {
        figures = new DatabaseFigures();
      }
      Backoff.sleep(INTERVAL);
    }
  }

  private DatabaseFigures read(Session session) {
    DatabaseFigures found = new DatabaseFigures();
    for (Pipeline pipeline : withStateHere) {
      String id = pipeline.plan().id();
      StoredFigures.read(session, id, pipeline.isStandingBy())
          .ifPresent(it -> found.stored.put(id, it));
    }
    if (!readers.isEmpty()) {
      readServer(session, found);
    }
    return found;
  }

  private void readServer(Session session, DatabaseFigures found) {
    ResultRow server = session.query(SERVER).get(0);
    rate.observe(server.number(0), System.nanoTime());
    Long limit = server.number(1) < 0 ? null : server.number(1);
    List<ReplicationSlot> slots = ReplicationSlot.all(session::script);
    for (ConfiguredReader each : readers) {
      String pipeline = each.state().source();
      slots.stream()
          .filter(slot -> each.hasSlot() && slot.name().equals(each.reader().source().slot()))
          .forEach(slot -> found.addWal(pipeline, wal(slot, limit)));
      if (each.origin().settings().listens()) {
        found.queueUsage.put(pipeline, Double.valueOf(server.text(2)));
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
