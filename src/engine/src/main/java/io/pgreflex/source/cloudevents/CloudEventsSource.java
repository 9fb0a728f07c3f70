package io.pgreflex.source.cloudevents;

import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.BatchReceiver;
import io.pgreflex.pipeline.HttpSource;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Takes requests while the source runs, as long as their bodies fit in a bounded memory. */
public final class CloudEventsSource implements HttpSource {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(100);
  private static final long DRAIN_NANOS = TimeUnit.SECONDS.toNanos(15);
  private static final int LARGEST_BODIES_AT_ONCE = 4;
  private static final long REPORT_EVERY_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final RequestReader reader;
  private final int maxBody;
  private final AtomicLong held = new AtomicLong();
  private volatile @Nullable BatchReceiver receiver;
  private long reportAt = System.nanoTime();

  CloudEventsSource(RequestReader reader, int maxBody) {
    this.reader = reader;
    this.maxBody = maxBody;
  }

  @Override
  public void receive(HttpServerRequest request) {
    new IncomingRequest(this, request).begin();
  }

  @Override
  public void serve(BatchReceiver opened) {
    receiver = opened;
    try {
      while (!opened.isStopping()) {
        opened.running();
        Backoff.sleep(POLL_INTERVAL);
      }
    } finally {
      receiver = null;
    }
    long deadline = System.nanoTime() + DRAIN_NANOS;
    while (held.get() > 0 && System.nanoTime() - deadline < 0) {
      Backoff.sleep(POLL_INTERVAL);
    }
  }

  @Override
  public boolean isCalled() {
    return true;
  }

  RequestReader reader() {
    return reader;
  }

  BatchReceiver receiver() {
    BatchReceiver open = receiver;
    if (open == null) {
      throw new RequestRefusal(503, "The source is not running.");
    }
    return open;
  }

  void checkBodySize(long bodyBytes) {
    if (bodyBytes > maxBody) {
      throw new RequestRefusal(
          413, "Its body is larger than maxBodyMb, which is " + (maxBody >> 20) + ".");
    }
  }

  /** Counts bytes until they are released, even if it refuses them. */
  void hold(long bytes) {
    if (held.addAndGet(bytes) > (long) LARGEST_BODIES_AT_ONCE * maxBody) {
      throw new RequestRefusal(429, "Too many events are waiting.");
    }
  }

  void release(long bytes) {
    held.addAndGet(-bytes);
  }

  /** Logs a refusal, as senders seldom show the body. It is throttled, as anyone can cause one. */
  synchronized void report(RequestRefusal refusal) {
    BatchReceiver open = receiver;
    if (open != null && System.nanoTime() - reportAt >= 0) {
      reportAt = System.nanoTime() + REPORT_EVERY_NANOS;
      open.status()
          .error("a request was refused with " + refusal.status() + ". " + refusal.getMessage());
    }
  }
}
