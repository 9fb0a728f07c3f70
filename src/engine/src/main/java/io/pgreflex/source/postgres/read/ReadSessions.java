package io.pgreflex.source.postgres.read;

import static java.util.Objects.requireNonNullElseGet;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.Session;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The few connections on which all of a source's tables are read. They are opened on demand. */
final class ReadSessions implements AutoCloseable {
  private static final int MAX_OPEN = 2;
  private static final String SERVER =
      "SELECT extract(epoch FROM pg_catalog.pg_postmaster_start_time())";

  private final ConnectionSettings settings;
  private final ControlConnection control;
  private final Semaphore turns = new Semaphore(MAX_OPEN, true);
  private final Set<Session> open = new HashSet<>();
  private final Deque<Session> idle = new ArrayDeque<>();
  private boolean used;
  private boolean closed;

  ReadSessions(ConnectionSettings settings, ControlConnection control) {
    this.settings = settings;
    this.control = control;
  }

  /** A failure closes the session, which ends its transaction and frees its locks. */
  <T> T use(Function<Session, T> work) {
    takeTurn();
    Session session = null;
    try {
      session = requireNonNullElseGet(takeIdle(), this::connect);
      T result = work.apply(session);
      putIdle(session);
      return result;
    } catch (RuntimeException e) {
      Optional.ofNullable(session).ifPresent(this::discard);
      throw e;
    } finally {
      turns.release();
    }
  }

  /** Disconnects if nothing has been read since the last call. */
  synchronized void closeIfUnused() {
    while (!used && !idle.isEmpty()) {
      discard(idle.remove());
    }
    used = false;
  }

  @Override
  public synchronized void close() {
    closed = true;
    open.forEach(Session::close);
  }

  private void takeTurn() {
    try {
      if (!turns.tryAcquire(1, TimeUnit.SECONDS)) {
        throw new Fault(FailureCode.LOCK_CONFLICT, "Other tables are being read first.", "");
      }
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  /** A connection string may name several hosts, and a position means nothing on another. */
  private Session connect() {
    String expected = control.row(SERVER).text(0);
    return Session.openUnpinned(settings, "read")
        .orClose(
            session -> {
              if (!session.script(SERVER).get(0).text(0).equals(expected) || !register(session)) {
                throw Fault.outage("The server is no longer the one that the source connected to.");
              }
              return session;
            });
  }

  private synchronized boolean register(Session session) {
    return !closed && open.add(session);
  }

  private synchronized @Nullable Session takeIdle() {
    return idle.poll();
  }

  private synchronized void putIdle(Session session) {
    used = true;
    idle.push(session);
  }

  private synchronized void discard(Session session) {
    open.remove(session);
    session.close();
  }
}
