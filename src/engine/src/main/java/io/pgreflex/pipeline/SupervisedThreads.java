package io.pgreflex.pipeline;

import io.pgreflex.fault.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A group of threads in which the first failure ends the wait for all. */
public final class SupervisedThreads implements AutoCloseable {
  private static final Duration GRACE = Duration.ofSeconds(10);

  /** A wait that can be interrupted. */
  public interface Wait {
    void run() throws InterruptedException;
  }

  private final String name;
  private final List<Thread> threads = new ArrayList<>();
  private final CompletableFuture<Boolean> outcome = new CompletableFuture<>();
  private boolean closed;

  public SupervisedThreads(String name) {
    this.name = name;
  }

  public static Thread thread(String name, Runnable work) {
    Thread thread = new Thread(work, "pgreflex " + name);
    thread.setDaemon(true);
    return thread;
  }

  /** The next item, or null if none comes in time. */
  public static <T> @Nullable T poll(BlockingQueue<T> queue, Duration wait) {
    try {
      return queue.poll(wait.toNanos(), TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }

  /** Waits even in a thread that was interrupted, as cleaning up must. */
  public static void awaitQuietly(Wait wait) {
    boolean interrupted = Thread.interrupted();
    try {
      wait.run();
    } catch (InterruptedException e) {
      interrupted = true;
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  public synchronized void start(String role, Runnable work) {
    if (closed) {
      return;
    }
    Thread thread = thread(name + " " + role, work);
    thread.setUncaughtExceptionHandler((failed, cause) -> outcome.completeExceptionally(cause));
    threads.add(thread);
    thread.start();
  }

  public void every(Duration pause, String role, Runnable work) {
    start(
        role,
        () -> {
          while (!outcome.isDone()) {
            Backoff.sleep(pause);
            work.run();
          }
        });
  }

  public void finish() {
    outcome.complete(true);
  }

  /** Runs the action if a thread fails before the group is closed. */
  public void onFailure(Runnable action) {
    var unused =
        outcome.exceptionally(
            cause -> {
              action.run();
              return false;
            });
  }

  public boolean hasFailed() {
    return outcome.isCompletedExceptionally();
  }

  /** Throws the first failure, if there has been one. */
  public void rethrow() {
    if (hasFailed()) {
      await();
    }
  }

  /** Returns after {@link #finish}, or throws the first failure. */
  public void await() {
    try {
      outcome.get();
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  /** Interrupts the threads, and waits a while for them to end. */
  @Override
  public void close() {
    finish();
    synchronized (this) {
      closed = true;
    }
    threads.forEach(Thread::interrupt);
    threads.forEach(thread -> join(thread, GRACE));
  }

  public boolean isAlive() {
    return threads.stream().anyMatch(Thread::isAlive);
  }

  /** Returns whether the thread has ended. */
  public static boolean join(Thread thread, Duration limit) {
    awaitQuietly(() -> thread.join(limit.toMillis()));
    return !thread.isAlive();
  }
}
