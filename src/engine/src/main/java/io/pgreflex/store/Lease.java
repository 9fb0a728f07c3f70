package io.pgreflex.store;

import io.pgreflex.event.Hash;
import java.time.Duration;
import java.util.UUID;

/**
 * The right to run a source. On a direct connection it is an advisory lock, which the server frees
 * when its holder dies. Behind a pooler such a lock would outlive its holder, so there it is a
 * {@link LeaseRow}. Each kind of holder keeps out the other.
 */
public final class Lease {
  /** A holder must {@link #renew} well within this time, or a standby takes it for frozen. */
  public static final Duration TERM = Duration.ofSeconds(10);

  // Advisory locks with two keys cannot collide with the more common ones that have a single key.
  private static final int CLASS = 0x70677278;

  /** The class of the lock that marks a row holder's open transaction, so that it can be ended. */
  static final int TRANSACTION_CLASS = CLASS + 1;

  /** The class of the lock that marks a {@link BacklogConnection}. */
  static final int BACKLOG_CLASS = CLASS + 2;

  private static final String HOLDER = holderOf(CLASS + ", " + TRANSACTION_CLASS);

  // A time in the future means that the server's clock was set back.
  private static final String IS_FRESH =
      "abs(extract(epoch FROM clock_timestamp() - renewed)) < " + TERM.toSeconds();
  // A row that is locked is in use, however old it looks.
  private static final String EXPIRE =
      """
      DELETE FROM pgreflex.leases WHERE source IN (
        SELECT source FROM pgreflex.leases WHERE source = $1 AND NOT %s FOR UPDATE SKIP LOCKED)"""
          .formatted(IS_FRESH);

  private final StoreConnection connection;
  private final String source;
  private final int key;

  Lease(StoreConnection connection, String source) {
    this.connection = connection;
    this.source = source;
    this.key = keyOf(source);
  }

  static int keyOf(String name) {
    return Long.hashCode(Hash.of(name)) & Integer.MAX_VALUE;
  }

  /** The FROM and WHERE that find the sessions which hold a lock of these classes with key $1. */
  static String holderOf(Object classes) {
    return """
      FROM pg_locks l JOIN pg_stat_activity a USING (pid)
      WHERE l.locktype = 'advisory' AND l.granted AND l.objsubid = 2
        AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
        AND l.classid IN (%s) AND l.objid = $1
      """
        .formatted(classes);
  }

  /** Whether the other connection reaches the server where this process holds the lease's lock. */
  boolean isHeldBy(long process, StoreConnection other) {
    return other.exists("SELECT " + HOLDER + "AND pid = $2", key, process);
  }

  public boolean tryAcquire() {
    if (connection.isPooled()) {
      connection.transaction(this::tryToInsertRow);
      return connection.hasLeaseRow();
    }
    if (!lock("pg_try_advisory_lock")) {
      return false;
    }
    boolean free = hasNoRow();
    if (!free) {
      var unused = lock("pg_advisory_unlock");
    }
    return free;
  }

  public void renew() {
    connection.ping();
  }

  public boolean isHeld() {
    String row = "UNION ALL SELECT FROM pgreflex.leases WHERE source = $2 AND " + IS_FRESH;
    return connection.exists("SELECT " + HOLDER + row, key, source);
  }

  /** Like {@link #isHeld}, for a schema of version 1, which has no rows for leases. */
  boolean isLocked() {
    return connection.exists("SELECT " + HOLDER, key);
  }

  /** Ends the holder's session if the server has been waiting for it for a whole term. */
  public void evictIfSilent() {
    String silent = "AND a.wait_event_type = 'Client' AND a.state_change < now() - $2::interval";
    connection.query("SELECT pg_terminate_backend(pid) " + HOLDER + silent, key, TERM);
  }

  private void tryToInsertRow() {
    if (!connection.hasLeaseRow() && lock("pg_try_advisory_xact_lock") && hasNoRow()) {
      UUID holder = UUID.randomUUID();
      connection.query(
          "INSERT INTO pgreflex.leases (source, holder) VALUES ($1, $2)", source, holder);
      connection.fenceBy(new LeaseRow(holder, key));
    }
  }

  /** The caller has the advisory lock, so nobody can be inserting one. */
  private boolean hasNoRow() {
    connection.query(EXPIRE, source);
    return !connection.exists("SELECT FROM pgreflex.leases WHERE source = $1", source);
  }

  private boolean lock(String function) {
    return connection.query("SELECT " + function + "($1, $2)", CLASS, key).get(0).isTrue(0);
  }
}
