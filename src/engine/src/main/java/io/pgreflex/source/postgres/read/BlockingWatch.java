package io.pgreflex.source.postgres.read;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.Session;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Ends the read of a table once another session has waited a moment for its lock. All other users
 * of the table would queue behind that session for as long as the read took.
 */
final class BlockingWatch {
  private static final long POLL_MILLIS = 500;

  private static final String BLOCKED =
      """
      SELECT FROM pg_locks WHERE CASE
        WHEN NOT granted AND locktype = 'relation' AND waitstart < clock_timestamp() - interval '500 ms'
        THEN %d = ANY (pg_blocking_pids(pid)) END""";

  private final ControlConnection control;
  private final Session reader;
  private final long pid;
  // An interrupt would close the control connection, which others share.
  private final CountDownLatch ended = new CountDownLatch(1);
  private volatile boolean yielded;

  BlockingWatch(ControlConnection control, Session reader, long pid) {
    this.control = control;
    this.reader = reader;
    this.pid = pid;
  }

  void during(Runnable read) {
    SupervisedThreads.thread("blocking watch", this::watch).start();
    try {
      read.run();
    } catch (Fault e) {
      throw yielded
          ? new Fault(FailureCode.LOCK_CONFLICT, "Another session needs the table.", "")
          : e;
    } finally {
      ended.countDown();
    }
  }

  private void watch() {
    try {
      while (!ended.await(POLL_MILLIS, TimeUnit.MILLISECONDS) && !yielded) {
        if (!control.query(BLOCKED.formatted(pid)).isEmpty()) {
          yielded = true;
          reader.close();
          // A server that has no row to send would not notice the closed connection.
          control.query("SELECT pg_cancel_backend(" + pid + ")");
        }
      }
    } catch (Fault | InterruptedException e) {
      // A read must not continue without the watch.
      reader.close();
    }
  }
}
