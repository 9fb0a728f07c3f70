package io.pgreflex.store;

import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import static java.util.stream.Collectors.joining;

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
final class StoreConnection implements AutoCloseable {
  private final Session session;
  // Held for a whole transaction, whereas the monitor is held for one statement.
  private final ReentrantLock turn = new ReentrantLock(true);
  // Behind a pooler, once the lease is ours: what every transaction checks.
  private final AtomicReference<@Nullable LeaseRow> leaseRow = new AtomicReference<>();
  private boolean inTransaction;

  StoreConnection(Session session) {
    this.session = session;
    session.patience(Duration.ofMinutes(2));
  }

  List<ResultRow> query(String sql, @Nullable Object... parameters) {
    return use(open -> open.query(sql, parameters));
  }

  void blobs(String sql, Consumer<ByteBuffer> blobs, @Nullable Object... parameters) {
    flight(open -> open.blobs(sql, blobs, parameters));
  }

  void script(String sql) {
    flight(open -> open.script(sql));
  }

  /** Runs one statement for each item, in one round trip. */
  <T> void each(Collection<T> items, String sql, Function<T, @Nullable Object[]> parameters) {
    if (!items.isEmpty()) {
      List<@Nullable Object[]> rows = items.stream().map(parameters).toList();
      flight(
          open -> {
            StatementBatch batch = open.batch();
            rows.forEach(row -> batch.add(sql, row));
            batch.run();
          });
    }
  }

  void transaction(Runnable work) {
    turn.lock();
    try {
      if (inTransaction) {
        work.run();
      } else {
        commitOrClose(work);
      }
    } finally {
      turn.unlock();
    }
  }

  boolean isPooled() {
    return session.isPooled();
  }

  boolean isFenced() {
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

  /** An array parameter, of numbers or of names that need no quoting. */
  static String array(Collection<?> items) {
    return items.stream()
        .map(item -> "\"" + item.toString().replaceAll("[\"\\\\]", "\\\\$0") + "\"")
        .collect(joining(",", "{", "}"));
  }

  private void commitOrClose(Runnable work) {
    inTransaction = true;
    boolean committed = false;
    try {
      script("BEGIN");
      if (isFenced()) {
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

  private void flight(Consumer<Session> work) {
    var unused =
        use(
            open -> {
              work.accept(open);
              return open;
            });
  }

  private <T> T use(Function<Session, T> work) {
    turn.lock();
    try {
      if (isFenced() && !inTransaction) {
        List<T> result = new ArrayList<>();
        commitOrClose(() -> result.add(use(work)));
        return result.get(0);
      }
      synchronized (this) {
        return work.apply(session);
      }
    } finally {
      turn.unlock();
    }
  }
}
