package io.pgreflex.pipeline.lane;

import io.pgreflex.store.SavedReactions;
import java.util.concurrent.atomic.AtomicBoolean;

/** What other threads have asked of a lane. Each order wakes it, if it is waiting for events. */
final class Orders {
  private final Inbox inbox;
  private final AtomicBoolean replay = new AtomicBoolean();
  private volatile boolean paused;
  private volatile boolean ending;
  private long nudges;

  Orders(SavedReactions.Entry saved, Inbox inbox) {
    this.inbox = inbox;
    this.paused = saved.paused();
    this.nudges = saved.nudges();
  }

  void update(SavedReactions.Entry saved) {
    if (saved.paused() != paused) {
      paused = saved.paused();
      inbox.wake();
    }
    if (saved.nudges() != nudges) {
      nudges = saved.nudges();
      askReplay();
    }
  }

  /** Asks for a look at the dead letters. */
  void askReplay() {
    replay.set(true);
    inbox.wake();
  }

  /** True once for each time that it was asked for. */
  boolean takeReplay() {
    return replay.getAndSet(false);
  }

  void end() {
    ending = true;
    inbox.wake();
  }

  boolean isPaused() {
    return paused;
  }

  boolean isEnding() {
    return ending;
  }
}
