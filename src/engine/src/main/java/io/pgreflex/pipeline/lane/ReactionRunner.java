package io.pgreflex.pipeline.lane;

import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.RestartRequest;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Runs one reaction, whatever its source: opens its sinks, opens them again after a failure, pauses
 * it and replays its dead letters. {@link OrderedLane} and {@link SharedLane} bring the events. One
 * thread drives it, and any may pause it or request a replay.
 */
final class ReactionRunner implements AutoCloseable {
  private final LaneContext context;
  private final Function<String, CheckpointOwner> ownerOfScope;
  private final LostWriteCheck losses;
  private final DeadLetterReplay replays;
  private final AtomicBoolean replayRequested = new AtomicBoolean();
  private volatile boolean paused;
  private @Nullable OpenSinks sinks;

  ReactionRunner(
      LaneContext context,
      Function<String, CheckpointOwner> ownerOfScope,
      LostWriteCheck losses,
      DeadLetterReplay replays) {
    this.context = context;
    this.ownerOfScope = ownerOfScope;
    this.losses = losses;
    this.replays = replays;
  }

  /**
   * Does some work on the open sinks, and returns whether it succeeded. After a failure of the
   * reaction the sinks are closed, which drops all that they have not committed.
   */
  boolean attempt(Consumer<OpenSinks> work, Consumer<Throwable> onFailure) {
    try {
      if (sinks == null) {
        sinks = new OpenSinks(context, ownerOfScope, losses);
      }
      work.accept(sinks);
      return true;
    } catch (NowhereToPark e) {
      context.status().down(e.fault());
      throw e;
    } catch (RuntimeException | LinkageError | AssertionError | StackOverflowError e) {
      close();
      if (e instanceof RestartRequest || Thread.currentThread().isInterrupted()) {
        throw e;
      }
      onFailure.accept(e);
      return false;
    }
  }

  void setPaused(boolean now) {
    paused = now;
  }

  boolean isPaused() {
    return paused;
  }

  /** Shows the state of a reaction that is at work, unless all its events fail. */
  void show(EntryStatus.State state) {
    if (!context.breaker().isOpen()) {
      context.status().set(state);
    }
  }

  void requestReplay() {
    replayRequested.set(true);
  }

  /** True once after each {@link #requestReplay}. */
  boolean takeReplayRequest() {
    return replayRequested.getAndSet(false);
  }

  /** Replays dead letters on request or for the breaker, and returns whether it did. */
  boolean replayIfDue(OpenSinks open) {
    boolean requested = takeReplayRequest();
    boolean due = context.breaker().needsReplay() || requested;
    if (due) {
      replays.run(open.first());
    }
    return due;
  }

  @Override
  public void close() {
    if (sinks != null) {
      sinks.close();
      sinks = null;
    }
  }
}
