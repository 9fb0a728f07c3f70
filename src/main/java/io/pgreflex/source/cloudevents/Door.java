package io.pgreflex.source.cloudevents;

import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Depot;
import io.pgreflex.pipeline.SharedSource;
import io.vertx.core.http.HttpServerRequest;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Takes requests while the source runs, as long as their bodies fit in a bounded memory. */
public final class Door implements SharedSource {
  private static final Duration LOOK = Duration.ofMillis(100);
  private static final long DRAIN_NANOS = TimeUnit.SECONDS.toNanos(15);
  private static final int LARGEST_BODIES_AT_ONCE = 4;
  private static final long COMPLAINT_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final Inspector inspector;
  private final int maxBody;
  private final AtomicLong held = new AtomicLong();
  private volatile @Nullable Depot depot;
  private long complainAt = System.nanoTime();

  Door(Inspector inspector, int maxBody) {
    this.inspector = inspector;
    this.maxBody = maxBody;
  }

  /** Call it on the request's event loop, before any of the body has been read. */
  public void receive(HttpServerRequest request) {
    new Visit(this, request).begin();
  }

  @Override
  public void serve(Depot opened) {
    depot = opened;
    try {
      while (!opened.isStopping()) {
        opened.running();
        Backoff.sleep(LOOK);
      }
    } finally {
      depot = null;
    }
    long deadline = System.nanoTime() + DRAIN_NANOS;
    while (held.get() > 0 && System.nanoTime() - deadline < 0) {
      Backoff.sleep(LOOK);
    }
  }

  @Override
  public boolean isCalled() {
    return true;
  }

  Inspector inspector() {
    return inspector;
  }

  Depot depot() {
    Depot open = depot;
    if (open == null) {
      throw new Refusal(503, "The source is not running.");
    }
    return open;
  }

  void requireFitting(long bodyBytes) {
    if (bodyBytes > maxBody) {
      throw new Refusal(
          413, "Its body is larger than maxBodyMb, which is " + (maxBody >> 20) + ".");
    }
  }

  /** Counts bytes until they are released, even if it refuses them. */
  void hold(long bytes) {
    if (held.addAndGet(bytes) > (long) LARGEST_BODIES_AT_ONCE * maxBody) {
      throw new Refusal(429, "Too many events are waiting.");
    }
  }

  void release(long bytes) {
    held.addAndGet(-bytes);
  }

  /** A sender seldom shows an answer's body. Anybody can cause this, so it is rationed. */
  synchronized void complain(Refusal refusal) {
    Depot open = depot;
    if (open != null && System.nanoTime() - complainAt >= 0) {
      complainAt = System.nanoTime() + COMPLAINT_NANOS;
      open.vitals()
          .error("a request was refused with " + refusal.status() + ". " + refusal.getMessage());
    }
  }
}
