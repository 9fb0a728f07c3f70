package io.pgreflex.store;

import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The store's session, shared by threads. */
final class StoreConnection implements StoreStatements, AutoCloseable {
  private final Session session;
  // The lock is held for a whole transaction, and the monitor for one statement.
  private final ReentrantLock lock = new ReentrantLock(true);
  // The row that every transaction checks, once a host behind a pooler has the lease.
  private final AtomicReference<@Nullable LeaseRow> leaseRow = new AtomicReference<>();
  private boolean inTransaction;

  StoreConnection(Session session) {
    this.session = session;
    session.patience(Duration.ofMinutes(2));
  }

  /** Connects a session that only looks at the state, and so needs no settings. */
  static StoreConnection openForReading(ConnectionSettings settings) {
    return new StoreConnection(Session.openUnpinned(settings, "state"));
  }

  /** Connects a session that may write the state. */
  static StoreConnection open(ConnectionSettings settings, String purpose) {
    Session session = Session.open(settings, purpose);
    StoreConnection connection = new StoreConnection(session);
    try {
      // A role's own limits are meant for applications, and would end a large resync.
      session.set("statement_timeout = 0", "idle_in_transaction_session_timeout = 0");
      return connection;
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public List<ResultRow> query(String sql, @Nullable Object... parameters) {
    return use(open -> open.query(sql, parameters));
  }

  @Override
  public List<ByteBuffer> blobs(String sql, @Nullable Object... parameters) {
    List<ByteBuffer> blobs = new ArrayList<>();
    run(open -> open.blobs(sql, blobs::add, parameters));
    return blobs;
  }

  <T> List<T> list(Function<ResultRow, T> read, String sql, @Nullable Object... parameters) {
    return query(sql, parameters).stream().map(read).toList();
  }

  boolean exists(String sql, @Nullable Object... parameters) {
    return !query(sql, parameters).isEmpty();
  }

  void script(String sql) {
    run(open -> open.script(sql));
  }

  /** Runs one statement for each item, in one round trip. */
  <T> void each(Collection<T> items, String sql, Function<T, @Nullable Object[]> parameters) {
    if (!items.isEmpty()) {
      List<@Nullable Object[]> rows = items.stream().map(parameters).toList();
      run(
          open -> {
            StatementBatch batch = open.batch();
            rows.forEach(row -> batch.add(sql, row));
            batch.run();
          });
    }
  }

  void transaction(Runnable work) {
    lock.lock();
    try {
      if (inTransaction) {
        work.run();
      } else {
        commitOrClose(work);
      }
    } finally {
      lock.unlock();
    }
  }

  boolean isPooled() {
    return session.isPooled();
  }

  boolean hasLeaseRow() {
    return leaseRow.get() != null;
  }

  /** From now on nothing commits unless the row is still ours. Null ends that. */
  void fenceBy(@Nullable LeaseRow row) {
    leaseRow.set(row);
  }

  /** Shows the server that we are alive, even while another thread is in a transaction. */
  synchronized void ping() {
    LeaseRow row = leaseRow.get();
    if (row == null) {
      session.script(";");
    } else {
      row.renew(session);
    }
  }

  @Override
  public void close() {
    session.close();
    LeaseRow row = leaseRow.getAndSet(null);
    if (row != null) {
      row.release(session);
    }
  }

  private void commitOrClose(Runnable work) {
    inTransaction = true;
    boolean committed = false;
    try {
      script("BEGIN");
      if (hasLeaseRow()) {
        ping();
      }
      work.run();
      commit();
      committed = true;
    } finally {
      inTransaction = false;
      // Closing rolls back, and no thread can then build on a write that did not happen.
      if (!committed) {
        close();
      }
    }
  }

  private synchronized void commit() {
    LeaseRow row = leaseRow.get();
    if (row != null) {
      row.countCommit(session);
    }
    session.script("COMMIT");
  }

  private void run(Consumer<Session> work) {
    use(
        open -> {
          work.accept(open);
          return open;
        });
  }

  private <T> T use(Function<Session, T> work) {
    lock.lock();
    try {
      if (hasLeaseRow() && !inTransaction) {
        List<T> result = new ArrayList<>();
        commitOrClose(() -> result.add(use(work)));
        return result.get(0);
      }
      synchronized (this) {
        return work.apply(session);
      }
    } finally {
      lock.unlock();
    }
  }
}
