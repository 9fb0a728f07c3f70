package io.pgreflex.source.postgres.stream;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.SupervisedThreads;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ReplicationConnection;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/**
 * Ends the read of a table once another session has waited a moment for its lock. All other users
 * of the table would queue behind that session for as long as the read took.
 */
final class BlockingWatch implements AutoCloseable {
  private static final long POLL_MILLIS = 500;

  private static final String BLOCKED =
      """
      SELECT FROM pg_locks WHERE CASE
        WHEN NOT granted AND locktype = 'relation' AND waitstart < clock_timestamp() - interval '500 ms'
        THEN %d = ANY (pg_blocking_pids(pid)) END""";

  // An interrupt would close the control connection, which others share.
  private final CountDownLatch closed = new CountDownLatch(1);
  private volatile boolean yielded;

  BlockingWatch(ControlConnection control, ReplicationConnection reader) {
    SupervisedThreads.thread("blocking watch", () -> watch(control, reader)).start();
  }

  boolean hasYielded() {
    return yielded;
  }

  @Override
  public void close() {
    closed.countDown();
  }

  private void watch(ControlConnection control, ReplicationConnection reader) {
    try {
      while (!closed.await(POLL_MILLIS, TimeUnit.MILLISECONDS) && !yielded) {
        if (!control.query(BLOCKED.formatted(reader.pid())).isEmpty()) {
          yielded = true;
          reader.close();
        }
      }
    } catch (Fault | InterruptedException e) {
      // A read must not continue without the watch.
      reader.close();
    }
  }
}
