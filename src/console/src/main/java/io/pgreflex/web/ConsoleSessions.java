package io.pgreflex.web;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.store.SignOuts;
import jakarta.annotation.PreDestroy;
import jakarta.inject.Singleton;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a session of the console has been signed out, here or on another host. The console
 * is needed most while the state's database is down, so sessions that this process knows go on
 * then. Any other must sign in again.
 */
@Singleton
public final class ConsoleSessions {
  private static final long PATIENCE_SECONDS = 1;
  private static final long RETRY_SECONDS = 2;

  private final Admin admin;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          work -> SupervisedThreads.thread("sign-outs", work));
  // Each session is kept with the time at which it expires.
  private final Map<String, Instant> known = new ConcurrentHashMap<>();
  private final Map<String, Instant> ended = new ConcurrentHashMap<>();
  private final Map<String, Instant> unsaved = new ConcurrentHashMap<>();
  private @Nullable CompletableFuture<Boolean> nextSync;
  private boolean retryIsDue;
  private @Nullable SignOuts store;

  public ConsoleSessions(Admin admin) {
    this.admin = admin;
  }

  public void begin(String session, Instant expires) {
    known.put(session, expires);
  }

  /** Completes once the store has been tried. If that failed, it is tried until it succeeds. */
  public CompletableFuture<Boolean> end(String session, Instant expires) {
    ended.put(session, expires);
    unsaved.put(session, expires);
    return sync();
  }

  public CompletableFuture<Boolean> isOpen(String session, Instant expires) {
    CompletableFuture<Boolean> checked =
        known.containsKey(session)
            ? sync()
                .thenApply(read -> true)
                .completeOnTimeout(true, PATIENCE_SECONDS, TimeUnit.SECONDS)
            : sync();
    return checked.thenApply(
        trusted -> {
          boolean open = trusted && !ended.containsKey(session);
          if (open) {
            begin(session, expires);
          }
          return open;
        });
  }

  @PreDestroy
  void close() {
    thread.execute(this::disconnect);
    thread.shutdown();
  }

  /** Callers share a visit to the store that has not begun, so none gets an older answer. */
  private synchronized CompletableFuture<Boolean> sync() {
    if (nextSync == null) {
      nextSync = CompletableFuture.supplyAsync(this::visitStore, thread);
    }
    return nextSync;
  }

  private boolean visitStore() {
    synchronized (this) {
      nextSync = null;
    }
    known.values().removeIf(Instant.now()::isAfter);
    ended.values().removeIf(Instant.now()::isAfter);
    try {
      SignOuts shared = store();
      if (shared == null) {
        return false;
      }
      Map<String, Instant> added = Map.copyOf(unsaved);
      ended.putAll(shared.merge(added));
      unsaved.keySet().removeAll(added.keySet());
      return true;
    } catch (Fault unreachable) {
      if (!unsaved.isEmpty() && !retryIsDue) {
        retryIsDue = true;
        var unused = thread.schedule(this::retry, RETRY_SECONDS, TimeUnit.SECONDS);
      }
      return false;
    }
  }

  private void retry() {
    retryIsDue = false;
    var unused = sync();
  }

  /** Null if the config has no database. Dev mode may change it. */
  private @Nullable SignOuts store() {
    ConnectionSettings database = admin.sharedDatabase().orElse(null);
    if (store == null || !store.database().equals(database)) {
      disconnect();
      store = database == null ? null : new SignOuts(database);
    }
    return store;
  }

  private void disconnect() {
    if (store != null) {
      store.close();
    }
  }
}
