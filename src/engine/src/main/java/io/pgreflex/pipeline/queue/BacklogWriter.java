package io.pgreflex.pipeline.queue;

import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.IntervalTimer;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.store.BacklogConnection;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;

/** Spills and trims a run's backlogs on one thread, so that the reader and the saver do not. */
public final class BacklogWriter implements Executor {
  private static final Duration TRIM_EVERY = Duration.ofMillis(500);
  private static final Duration DISCONNECT_AFTER = Duration.ofSeconds(5);

  private final BlockingQueue<Runnable> spills = new LinkedBlockingQueue<>();

  @Override
  public void execute(Runnable spill) {
    spills.add(spill);
  }

  /** Ends only by throwing: at an interrupt, or once the backlogs' connection has failed. */
  public void run(BacklogConnection connection, Runnable trimAll, HostClock clock) {
    IntervalTimer trims = new IntervalTimer(TRIM_EVERY, clock);
    IntervalTimer disconnects = new IntervalTimer(DISCONNECT_AFTER, clock);
    while (true) {
      Runnable spill = SupervisedThreads.poll(spills, TRIM_EVERY);
      if (spill != null) {
        spill.run();
      }
      if (trims.isDue()) {
        trimAll.run();
      }
      if (disconnects.isDue()) {
        connection.disconnectIfUnused();
      }
    }
  }
}
