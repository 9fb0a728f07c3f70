package io.pgreflex.reaction.handler;

import io.pgreflex.api.Handler;
import io.pgreflex.api.Outage;
import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Redactor;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Runs a handler on a thread of its own, and reports its failures to the pipeline. */
final class HandlerSink implements Sink {
  private static final Logger LOG = Logger.getLogger(HandlerSink.class);
  // How long an interrupted call gets to end, so that it does not overlap its own retry.
  private static final long GRACE_MS = 250;
  // A chain of causes can be a loop.
  private static final int MAX_CAUSES = 20;

  private final String reaction;
  private final Handler handler;
  private final Duration timeout;
  private final AbandonedThreads abandoned;
  private final Redactor secrets;
  private BatchHandoff handoff = new BatchHandoff();
  private Thread thread;
  private @Nullable List<StackTraceElement> lastStack;

  HandlerSink(
      String reaction,
      Handler handler,
      Duration timeout,
      AbandonedThreads abandoned,
      Redactor secrets) {
    this.reaction = reaction;
    this.handler = handler;
    this.timeout = timeout;
    this.abandoned = abandoned;
    this.secrets = secrets;
    thread = start(handoff);
  }

  @Override
  public void write(List<Event> events, boolean more) throws Rejection {
    if (handoff.isStopped()) {
      handoff = new BatchHandoff();
      thread = start(handoff);
    }
    CallFailure failure = handoff.deliver(events, more, timeout, this::giveUp);
    if (failure == null) {
      return;
    }
    Throwable cause = secrets.hide(failure.cause());
    Optional<Throwable> outage =
        Stream.iterate(failure.cause(), Objects::nonNull, Throwable::getCause)
            .limit(MAX_CAUSES)
            .filter(Outage.class::isInstance)
            .findFirst();
    if (outage.isPresent()) {
      LOG.debugf(cause, "Reaction %s: the handler reports an outage", reaction);
      throw new PartialWrite(
          failure.call().first(),
          Fault.outage(
              secrets.hide("The handler reports an outage: " + outage.get().getMessage())));
    }
    logOnce(cause, failure.call().first());
    throw Rejection.ofAll(failure.call().from(), failure.call().to(), cause.toString());
  }

  @Override
  public void close() {
    handoff.stop();
    thread.interrupt();
    try {
      thread.join(GRACE_MS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    abandoned.add(thread);
  }

  /** Warns once for each stack, since thousands of events may fail in the same way. */
  private void logOnce(Throwable cause, Event event) {
    List<StackTraceElement> stack = List.of(cause.getStackTrace());
    Logger.Level level = stack.equals(lastStack) ? Logger.Level.DEBUG : Logger.Level.WARN;
    lastStack = stack;
    LOG.logf(level, cause, "Reaction %s: the handler failed at event %s", reaction, event.id());
  }

  private Thread start(BatchHandoff through) {
    abandoned.requireFew();
    var started = new Thread(new HandlerCaller(handler, through), "pgreflex-handler-" + reaction);
    started.setDaemon(true);
    started.start();
    return started;
  }

  /** The exception carries the handler's stack, so that the log shows where it hung. */
  private Throwable giveUp() {
    Throwable late =
        new TimeoutException(
            "The handler did not return within %d ms (timeoutMs).".formatted(timeout.toMillis()));
    late.setStackTrace(thread.getStackTrace());
    close();
    return late;
  }
}
