package io.pgreflex.host.admin;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.store.SignOuts;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a session of the console has been signed out, here or on another host. The console
 * is needed most while the state database is down, so a session that this process has seen stays
 * valid then. Any other must sign in again.
 */
public final class ConsoleSessions {
  /** What a cookie says. It is no secret, since it lacks the signature. */
  public record SignIn(String id, Instant expires) {}

  private static final long TIMEOUT_SECONDS = 1;
  private static final long RETRY_SECONDS = 2;

  private final Supplier<@Nullable ConnectionSettings> sharedDatabase;
  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          work -> SupervisedThreads.thread("sign-outs", work));
  // These map the id of a session to the time at which it expires.
  private final Map<String, Instant> known = new ConcurrentHashMap<>();
  private final Map<String, Instant> ended = new ConcurrentHashMap<>();
  private final Map<String, Instant> unsaved = new ConcurrentHashMap<>();
  private @Nullable CompletableFuture<Boolean> nextSync;
  private boolean retryScheduled;
  private @Nullable SignOuts store;

  ConsoleSessions(Supplier<@Nullable ConnectionSettings> sharedDatabase) {
    this.sharedDatabase = sharedDatabase;
  }

  public void begin(SignIn signIn) {
    known.put(signIn.id(), signIn.expires());
  }

  /** Returns after trying to save the sign-out once. A failure is retried in the background. */
  public void end(SignIn signIn) {
    ended.put(signIn.id(), signIn.expires());
    unsaved.put(signIn.id(), signIn.expires());
    var unused = sync().join();
  }

  public CompletableFuture<Boolean> isOpen(SignIn signIn) {
    CompletableFuture<Boolean> checked =
        known.containsKey(signIn.id())
            ? sync()
                .thenApply(read -> true)
                .completeOnTimeout(true, TIMEOUT_SECONDS, TimeUnit.SECONDS)
            : sync();
    return checked.thenApply(
        trusted -> {
          boolean open = trusted && !ended.containsKey(signIn.id());
          if (open) {
            begin(signIn);
          }
          return open;
        });
  }

  public void close() {
    thread.execute(this::disconnect);
    thread.shutdown();
  }

  /**
   * Completes with whether the store was read. Callers share only a read that has not begun, so
   * none gets an older answer.
   */
  private synchronized CompletableFuture<Boolean> sync() {
    if (nextSync == null) {
      nextSync = CompletableFuture.supplyAsync(this::syncWithStore, thread);
    }
    return nextSync;
  }

  private boolean syncWithStore() {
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
      if (!unsaved.isEmpty() && !retryScheduled) {
        retryScheduled = true;
        var unused = thread.schedule(this::retry, RETRY_SECONDS, TimeUnit.SECONDS);
      }
      return false;
    }
  }

  private void retry() {
    retryScheduled = false;
    var unused = sync();
  }

  /** Returns null if the config has no database. Dev mode may change the database. */
  private @Nullable SignOuts store() {
    ConnectionSettings database = sharedDatabase.get();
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
