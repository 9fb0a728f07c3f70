package io.pgreflex.store;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Session;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jboss.logging.Logger;

/**
 * The {@link Lease} of a host behind a pooler: its row in {@code pgreflex.leases}. Every
 * transaction locks the row first, so a host that has lost it can commit nothing.
 *
 * <p>The row also counts the commits. A pooler hides a failover or a restore, after which the host
 * must load the state again rather than build on writes that are gone.
 */
final class LeaseRow {
  private static final Logger LOG = Logger.getLogger(LeaseRow.class);
  private static final Duration RELEASE_WAIT = Duration.ofSeconds(2);
  private static final String RENEW =
      """
      UPDATE pgreflex.leases SET renewed = clock_timestamp(), commits = $3
      WHERE holder = $1 AND commits = $2 RETURNING pg_advisory_xact_lock($4, $5)""";

  private final UUID holder;
  private final int key;
  private long commits;

  LeaseRow(UUID holder, int key) {
    this.holder = holder;
    this.key = key;
  }

  /** Closes the session if the lease is lost, as the loss of a direct connection would. */
  void renew(Session session) {
    update(session, commits);
  }

  /** The last statement of a transaction. If the commit fails, the session must be closed. */
  void countCommit(Session session) {
    update(session, commits + 1);
  }

  /** Lets a standby take over at once. If it fails or takes long, the row expires. */
  void release(Session closed) {
    CompletableFuture.runAsync(() -> delete(closed), LeaseRow::startThread)
        .completeOnTimeout(null, RELEASE_WAIT.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  private void update(Session session, long count) {
    if (session.query(RENEW, holder, commits, count, Lease.TRANSACTION_CLASS, key).isEmpty()) {
      session.close();
      throw Fault.outage(
          "The lease in %s is lost: another host has taken over, or the database has gone back in time."
              .formatted(session.connection().endpoint()));
    }
    commits = count;
  }

  private void delete(Session closed) {
    try (Session session = closed.openAnother("state")) {
      session.query("DELETE FROM pgreflex.leases WHERE holder = $1", holder);
    } catch (Fault e) {
      LOG.debugf("The lease is left to expire: %s", e.getMessage());
    }
  }

  /** A thread of its own, since the one that closes the store has often been interrupted. */
  private static void startThread(Runnable task) {
    Thread thread = new Thread(task, "pgreflex lease");
    thread.setDaemon(true);
    thread.start();
  }
}
