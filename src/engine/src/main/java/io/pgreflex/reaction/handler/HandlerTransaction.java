package io.pgreflex.reaction.handler;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.protocol.PostgresFailures;
import io.pgreflex.reaction.ApplicationCheckpoint;
import io.pgreflex.reaction.handler.ApplicationDatabase.Call;
import io.pgreflex.reaction.handler.ApplicationDatabase.OpenTransaction;
import io.vertx.pgclient.PgException;
import java.sql.SQLException;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** A transaction of the application, which a lane's thread and a handler's take turns in. */
final class HandlerTransaction {
  // It also fails if the handler has swallowed the error of a statement.
  private static final String CHECK_DEFERRED =
      "SAVEPOINT deferred; SET CONSTRAINTS ALL IMMEDIATE; ROLLBACK TO deferred; RELEASE deferred";

  private final OpenTransaction open;
  private final ApplicationCheckpoint checkpoint;
  private final Semaphore connections;
  private final CallSettings.Initial settings;
  private volatile boolean checksEachCall;
  private volatile @Nullable Fault databaseFailure;
  private boolean calling;
  private boolean interrupted;
  private boolean ended;

  HandlerTransaction(
      ApplicationDatabase database,
      ApplicationCheckpoint checkpoint,
      CallSettings callSettings,
      CheckpointMark last) {
    this.checkpoint = checkpoint;
    connections = database.connections();
    try {
      connections.acquire();
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
    try {
      open = orFault(database::begin);
    } catch (RuntimeException e) {
      connections.release();
      throw e;
    }
    try {
      checkpoint.begin(last, sql -> execute(sql).isPresent());
      settings = callSettings.read(this::execute);
    } catch (RuntimeException e) {
      undo();
      throw e;
    }
  }

  /** Has a call fail for what would otherwise fail a later call, or the commit. */
  void checkEachCall(boolean check) {
    checksEachCall = check;
  }

  /** Runs on the handler's thread. */
  void include(Call call) throws Exception {
    enter();
    boolean wasInterrupted = false;
    try {
      checkpoint.limitWaiting(this::execute);
      open.include(call);
      if (checksEachCall) {
        var unused = open.execute(CHECK_DEFERRED);
      }
      settings.afterCall();
    } catch (Exception e) {
      wasInterrupted = e instanceof InterruptedException;
      databaseFailure = ofDatabase(e).orElse(null);
      throw e;
    } finally {
      if (leave(wasInterrupted)) {
        undo();
      }
    }
  }

  /** The database's part in the call that has failed, if it had one. */
  Optional<Fault> databaseFailure() {
    return Optional.ofNullable(databaseFailure);
  }

  void commit(CheckpointMark mark) {
    settings.beforeCommit();
    checkpoint.record(mark, this::execute);
    orFault(
        () -> {
          open.commit();
          return true;
        });
    connections.release();
  }

  /**
   * A call that has not ended keeps the transaction until it does, since without one its next
   * statement would commit by itself.
   */
  synchronized void rollback() {
    if (ended) {
      return;
    }
    ended = true;
    // Under the lock, or the connection could be back in the pool by the time that its session
    // ends.
    if (calling || interrupted) {
      checkpoint.evict();
    }
    if (!calling) {
      undo();
    }
  }

  private void undo() {
    open.rollback();
    connections.release();
  }

  private synchronized void enter() {
    if (ended) {
      throw new CancellationException("Its transaction has ended.");
    }
    calling = true;
  }

  /** Returns whether the transaction was given up during the call. */
  private synchronized boolean leave(boolean wasInterrupted) {
    calling = false;
    interrupted |= wasInterrupted;
    return ended;
  }

  private Optional<String> execute(String sql) {
    return orFault(() -> open.execute(sql));
  }

  private static <T> T orFault(Callable<T> work) {
    try {
      return work.call();
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    } catch (Exception e) {
      throw ofDatabase(e)
          .orElseGet(
              () ->
                  Fault.outage(
                      "The application's datasource has failed: "
                          + ExceptionUtils.getRootCauseMessage(e)));
    }
  }

  /** A transaction manager reports the cause of a failed commit as suppressed. */
  private static Optional<Fault> ofDatabase(Throwable failure) {
    for (Throwable each : ExceptionUtils.getThrowableList(failure)) {
      if (each instanceof Fault own && !own.sqlState().isEmpty()) {
        return Optional.of(own);
      }
      String state =
          each instanceof SQLException jdbc
              ? jdbc.getSQLState()
              : each instanceof PgException vertx ? vertx.getSqlState() : null;
      if (state != null) {
        return Optional.of(PostgresFailures.of(state, String.valueOf(each.getMessage())));
      }
    }
    return Stream.of(failure.getSuppressed())
        .flatMap(each -> ofDatabase(each).stream())
        .findFirst();
  }
}
