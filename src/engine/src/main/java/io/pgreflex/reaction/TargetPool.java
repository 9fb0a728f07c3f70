package io.pgreflex.reaction;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionLimits;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.dsn.Endpoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The connections to one server, which all the reactions of this process share. A sink holds one
 * only for a transaction, and gets the same one again unless connections are scarce.
 */
final class TargetPool {
  private static final Map<String, TargetPool> BY_SERVER = new HashMap<>();
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  // A pooler does not report its own limit. PgBouncer's default is 20.
  private static final int POOLER_SHARE = 5;

  // Session state that one reaction's procedures have set must not affect another's.
  private static final String RESET = Session.RESET + "; RESET ROLE; DISCARD TEMP; ";

  /** One sink. Borrowers are compared by identity. */
  static final class Borrower {
    private final ConnectionSettings settings;
    private final Endpoint endpoint;
    private final String reaction;

    Borrower(ConnectionSettings settings, String reaction) {
      this.settings = settings;
      this.endpoint = settings.endpoint();
      this.reaction = reaction;
    }
  }

  private final String server;
  private final ReentrantLock lock = new ReentrantLock(true);
  private final Condition returned = lock.newCondition();

  // By their last borrower, the least recently used first.
  private final Map<Borrower, Session> idle = new LinkedHashMap<>();

  // The thread of each borrower that has a session.
  private final Map<Borrower, Thread> lent = new HashMap<>();
  private int borrowers;

  // The highest maxConnections in the config, and the lowest share of the server; 0 if unknown.
  private int configured;
  private int share;

  private TargetPool(String server) {
    this.server = server;
  }

  /** Each call must be matched by one of {@link #leave}. */
  static TargetPool join(Borrower borrower, @Nullable Integer maxConnections) {
    synchronized (BY_SERVER) {
      TargetPool pool = BY_SERVER.computeIfAbsent(borrower.endpoint.server(), TargetPool::new);
      pool.borrowers++;
      pool.update(
          () -> pool.configured = Math.max(pool.configured, requireNonNullElse(maxConnections, 0)));
      return pool;
    }
  }

  void leave(Borrower borrower) {
    update(() -> Optional.ofNullable(idle.remove(borrower)).ifPresent(Session::close));
    synchronized (BY_SERVER) {
      if (--borrowers == 0) {
        BY_SERVER.remove(server);
      }
    }
  }

  /** Waits for a session, which must be passed to {@link #giveBack} or {@link #discard}. */
  Session borrow(Borrower borrower) {
    Map.Entry<Borrower, Session> used = reserve(borrower);
    Session session = used == null ? null : used.getValue();
    try {
      if (session == null) {
        session = Session.openUnpinned(borrower.settings, borrower.reaction);
        int allowed = allowedShare(session);
        update(() -> share = share == 0 ? allowed : Math.min(share, allowed));
      } else if (!requireNonNull(used).getKey().reaction.equals(borrower.reaction)) {
        // Behind a pooler the server process is not ours to reset.
        session.script(
            (session.isPooled() ? "" : RESET)
                + "SET application_name = "
                + Sql.literal(borrower.endpoint.applicationName(borrower.reaction)));
      }
      return session;
    } catch (RuntimeException e) {
      discard(borrower, session);
      throw e;
    }
  }

  /** The session must have no open transaction. */
  void giveBack(Borrower borrower, Session session) {
    lock.lock();
    try {
      idle.put(borrower, session);
      lent.remove(borrower);
      returned.signal();
    } finally {
      lock.unlock();
    }
  }

  void discard(Borrower borrower, @Nullable Session session) {
    if (session != null) {
      session.close();
    }
    update(() -> lent.remove(borrower));
  }

  /** Reserves a place in the pool. Returns a suitable idle session, or null to open a new one. */
  private Map.@Nullable Entry<Borrower, Session> reserve(Borrower borrower) {
    lock.lock();
    try {
      // A workflow may need two databases of one server, and must not wait for itself.
      if (!lent.containsValue(Thread.currentThread())) {
        awaitPlace();
      }
      lent.put(borrower, Thread.currentThread());
      if (idle.containsKey(borrower)) {
        return take(borrower);
      }
      if (idle.isEmpty() || lent.size() + idle.size() <= limit()) {
        return null;
      }
      for (Borrower last : idle.keySet()) {
        if (last.endpoint.equals(borrower.endpoint)) {
          return take(last);
        }
      }
      take(idle.keySet().iterator().next()).getValue().close();
      return null;
    } finally {
      lock.unlock();
    }
  }

  private Map.Entry<Borrower, Session> take(Borrower last) {
    return Map.entry(last, requireNonNull(idle.remove(last)));
  }

  private void awaitPlace() {
    try {
      long left = LONGEST_WAIT.toNanos();
      for (; lent.size() >= limit(); left = returned.awaitNanos(left)) {
        if (left <= 0) {
          throw new Fault(
              FailureCode.POOL_EXHAUSTED,
              "All %d connections to %s have been in use for %d s."
                  .formatted(limit(), server, LONGEST_WAIT.toSeconds()));
        }
      }
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  /** The limit is 1 until the server's share is known. */
  private int limit() {
    return configured > 0 ? configured : Math.max(1, share);
  }

  private void update(Runnable change) {
    lock.lock();
    try {
      change.run();
      while (lent.size() + idle.size() > limit() && !idle.isEmpty()) {
        take(idle.keySet().iterator().next()).getValue().close();
      }
      returned.signalAll();
    } finally {
      lock.unlock();
    }
  }

  /** The application keeps 4/5 of the server's limit, and half of a role's or a database's. */
  private static int allowedShare(Session session) {
    ConnectionLimits limits = ConnectionLimits.read(session);
    long share =
        limits.named().values().stream()
            .map(limit -> limit / 2)
            .reduce(limits.maxConnections() / 5, Math::min);
    return (int) Math.max(1, session.isPooled() ? Math.min(share, POOLER_SHARE) : share);
  }
}
