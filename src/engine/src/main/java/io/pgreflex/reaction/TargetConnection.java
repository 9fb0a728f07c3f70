package io.pgreflex.reaction;

import io.pgreflex.postgres.Session;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One sink's use of its target's pool. It holds a session from first use until released. */
public final class TargetConnection implements AutoCloseable {
  private final TargetDatabase target;
  private final TargetPool.Borrower borrower;
  private final TargetPool pool;
  private @Nullable Session session;
  private boolean limited;
  private boolean closed;

  TargetConnection(
      TargetDatabase target, TargetPool.Borrower borrower, @Nullable Integer maxConnections) {
    this.target = target;
    this.borrower = borrower;
    this.pool = TargetPool.join(borrower, maxConnections);
  }

  public Session session() {
    Session held = held();
    if (held == null) {
      held = pool.borrow(borrower);
      held.patience(target.patience(1));
      hold(held);
    }
    return held;
  }

  /** Runs a short transaction, and releases the session. After a failure it must be closed. */
  public <T> T inTransaction(Function<Session, T> work) {
    session().script("BEGIN;" + limits());
    T result = work.apply(session());
    session().script("COMMIT");
    release();
    return result;
  }

  /** The statement that sets our limits until the transaction ends, for a short transaction. */
  public String limits() {
    return target.limits();
  }

  /**
   * The session, for statements that must be first in their transaction, such as VACUUM or a
   * procedure that commits. Our limits are set on the session itself until it is released, except
   * behind a pooler, where they would affect the application.
   */
  public Session sessionWithLimits() {
    Session held = session();
    if (!limited && !held.isPooled()) {
      held.script(target.sessionLimits());
      limited = true;
    }
    return held;
  }

  /** Returns the session to the pool. It must have no open transaction. */
  public void release() {
    if (limited) {
      limited = false;
      session().script(Session.RESET);
    }
    giveBack();
  }

  private synchronized void giveBack() {
    if (session != null) {
      pool.giveBack(borrower, session);
      session = null;
    }
  }

  /** Ends any open transaction. Another thread may call it. */
  @Override
  public synchronized void close() {
    if (session != null) {
      pool.discard(borrower, session);
      session = null;
    }
    if (!closed) {
      closed = true;
      pool.leave(borrower);
    }
  }

  private synchronized @Nullable Session held() {
    return session;
  }

  private synchronized void hold(Session borrowed) {
    session = borrowed;
    if (closed) {
      close();
    }
  }
}
