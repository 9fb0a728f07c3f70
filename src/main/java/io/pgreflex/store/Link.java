package io.pgreflex.store;

import static java.util.stream.Collectors.joining;

import io.pgreflex.postgres.Flight;
import io.pgreflex.postgres.Result;
import io.pgreflex.postgres.Session;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The store's session, shared by threads. */
final class Link implements AutoCloseable {
  private final Session session;
  // Held for a whole transaction, whereas the monitor is held for one statement.
  private final ReentrantLock turn = new ReentrantLock(true);

  Link(Session session) {
    this.session = session;
    session.patience(Duration.ofMinutes(2));
  }

  List<Result> query(String sql, @Nullable Object... parameters) {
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
            Flight flight = open.flight();
            rows.forEach(row -> flight.add(sql, row));
            flight.run();
          });
    }
  }

  void transaction(Runnable work) {
    turn.lock();
    boolean begun = false;
    try {
      script("BEGIN");
      begun = true;
      work.run();
      script("COMMIT");
      begun = false;
    } finally {
      // Closing rolls back, and no thread can then build on a write that did not happen.
      if (begun) {
        close();
      }
      turn.unlock();
    }
  }

  /** Shows the server that we are alive, even while another thread is in a transaction. */
  synchronized void ping() {
    session.script(";");
  }

  @Override
  public void close() {
    session.close();
  }

  /** An array parameter, of numbers or of names that need no quoting. */
  static String array(Collection<?> items) {
    return items.stream()
        .map(item -> "\"" + item.toString().replaceAll("[\"\\\\]", "\\\\$0") + "\"")
        .collect(joining(",", "{", "}"));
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
      synchronized (this) {
        return work.apply(session);
      }
    } finally {
      turn.unlock();
    }
  }
}
