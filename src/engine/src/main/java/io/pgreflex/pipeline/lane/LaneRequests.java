package io.pgreflex.pipeline.lane;

import io.pgreflex.store.SavedReactions;
import java.util.concurrent.atomic.AtomicBoolean;

/** What other threads have asked of a lane. Each order wakes it, if it is waiting for events. */
final class LaneRequests {
  private final EventQueue queue;
  private final AtomicBoolean replay = new AtomicBoolean();
  private volatile boolean paused;
  private volatile boolean ending;
  private long nudges;

  LaneRequests(SavedReactions.Entry saved, EventQueue queue) {
    this.queue = queue;
    this.paused = saved.paused();
    this.nudges = saved.nudges();
  }

  void update(SavedReactions.Entry saved) {
    if (saved.paused() != paused) {
      paused = saved.paused();
      queue.wake();
    }
    if (saved.nudges() != nudges) {
      nudges = saved.nudges();
      askReplay();
    }
  }

  /** Asks for a look at the dead letters. */
  void askReplay() {
    replay.set(true);
    queue.wake();
  }

  /** True once for each time that it was asked for. */
  boolean takeReplay() {
    return replay.getAndSet(false);
  }

  void end() {
    ending = true;
    queue.wake();
  }

  boolean isPaused() {
    return paused;
  }

  boolean isEnding() {
    return ending;
  }
}
