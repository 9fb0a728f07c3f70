package io.pgreflex.store;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.store.SavedSource.LeaseTerm;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Moves the backlogs' chunks during one epoch, so that the rest of the state need not wait for
 * them. It connects at its first statement.
 *
 * <p>The fence has two halves. This connection takes an advisory lock and then checks its epoch. A
 * new epoch is committed and then ends all holders of that lock. So a connection of an earlier
 * epoch is either ended or refused, however long its host was frozen.
 *
 * <p>The lease's connection is used instead if no other can be had on the same server. That
 * includes a pooler, which hides a failover: a position could then be saved after chunks that are
 * gone.
 */
public final class BacklogConnection implements StoreStatements, AutoCloseable {
  private static final Logger LOG = Logger.getLogger(BacklogConnection.class);

  private final StoreConnection leased;
  private final Lease lease;
  private final ConnectionSettings settings;
  private final LeaseTerm term;
  // Made from the lineage, which outlasts a rename of the source.
  private final int key;
  private final long leaseProcess;
  private volatile @Nullable StoreConnection current;
  // A failed write may yet commit, so only a new epoch can know what the backlogs hold.
  private volatile @Nullable Fault failure;
  private boolean used;

  /** Returns once no connection of an earlier epoch is left. */
  BacklogConnection(
      StoreConnection leased, Lease lease, ConnectionSettings settings, LeaseTerm term) {
    this.leased = leased;
    this.lease = lease;
    this.settings = settings;
    this.term = term;
    this.key = Lease.keyOf(term.lineage().toString());
    this.leaseProcess = leased.query("SELECT pg_backend_pid()").get(0).number(0);
    String evict = "SELECT pg_terminate_backend(pid, 1000) " + Lease.holderOf(Lease.BACKLOG_CLASS);
    while (leased.exists(evict, key)) {
      LOG.debug("The backlog's connection of an earlier run was told to end.");
    }
  }

  /** Not for a write that must commit with other state; that uses {@link StateStore#backlog}. */
  public BacklogStore backlog(UUID lineage) {
    return new Backlog(leased, this, lineage);
  }

  /** The source's side of its relay logs, for the run that has this connection. */
  public RelayWrites relayWrites(String source) {
    return new RelayWrites(this, source, term.epoch());
  }

  /** Runs one statement for each item, in one transaction. */
  <T> void each(Collection<T> items, String sql, Function<T, @Nullable Object[]> parameters) {
    use(
        connection -> {
          connection.each(items, sql, parameters);
          return connection;
        });
  }

  @Override
  public List<ResultRow> query(String sql, @Nullable Object... parameters) {
    return use(connection -> connection.query(sql, parameters));
  }

  @Override
  public List<ByteBuffer> blobs(String sql, @Nullable Object... parameters) {
    return use(connection -> connection.blobs(sql, parameters));
  }

  /** Disconnects if no statement has run since the last call. Throws if one has ever failed. */
  public synchronized void disconnectIfUnused() {
    rethrow();
    if (!used) {
      disconnect();
    }
    used = false;
  }

  @Override
  public void close() {
    failure = Fault.outage("The run that used the backlog has ended.");
    disconnect();
  }

  private synchronized <T> T use(Function<StoreConnection, T> work) {
    rethrow();
    used = true;
    try {
      StoreConnection connection = current;
      if (connection == null) {
        connection = leased.isPooled() ? leased : connect();
        current = connection;
        requireEpoch(connection);
      }
      return work.apply(connection);
    } catch (Fault e) {
      failure = e;
      throw e;
    }
  }

  private StoreConnection connect() {
    StoreConnection own = null;
    try {
      own = StoreConnection.open(settings, "backlog");
      if (!own.isPooled() && lease.isHeldBy(leaseProcess, own)) {
        own.query("SELECT pg_advisory_lock_shared($1, $2)", Lease.BACKLOG_CLASS, key);
        return own;
      }
    } catch (Fault e) {
      LOG.debugf("The backlog has no connection of its own: %s", e.getMessage());
    }
    if (own != null) {
      own.close();
    }
    // An interrupted statement would cost the lease its connection.
    if (Thread.currentThread().isInterrupted()) {
      throw Fault.interrupted();
    }
    return leased;
  }

  private void requireEpoch(StoreConnection connection) {
    String sql = "SELECT FROM pgreflex.sources WHERE lineage = $1 AND epoch = $2";
    if (!connection.exists(sql, term.lineage(), term.epoch())) {
      throw Fault.outage("The backlog cannot be used, because another host has taken over.");
    }
  }

  private void rethrow() {
    Fault earlier = failure;
    if (earlier != null) {
      throw earlier;
    }
  }

  private void disconnect() {
    StoreConnection connection = current;
    current = null;
    if (connection != null && !connection.equals(leased)) {
      connection.close();
    }
  }
}
