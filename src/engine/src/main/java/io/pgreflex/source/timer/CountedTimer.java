package io.pgreflex.source.timer;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.Source;
import io.pgreflex.source.MessageCapture;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A timer with a {@code repeatCount}. It is a job, whose ticks belong to one run of the host. Their
 * positions come from the clock, so they lie beyond every earlier checkpoint.
 */
final class CountedTimer implements Source {
  /** Going back to here drops the ticks that an earlier run left in a backlog. */
  static final Position BEFORE_ALL = Position.ORIGIN.next();

  private final TimerSettings settings;
  private final HostClock clock;
  private final TickMessages messages;
  // The position of this run's first tick, which is its time in microseconds.
  private long first;

  CountedTimer(String id, TimerSettings settings, HostClock clock) {
    this.settings = settings;
    this.clock = clock;
    this.messages = new TickMessages(id);
  }

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    long reached = saved == null ? 0 : saved.position().lsn();
    if (first != 0) {
      return new Ticks(
          saved == null ? BEFORE_ALL : saved.position(), Math.max(first, reached) - first);
    }
    first = Math.max(reached, clock.micros());
    // Otherwise a job that failed, and was started again, would run twice.
    return new Ticks(BEFORE_ALL, 0);
  }

  private final class Ticks implements MessageCapture {
    private final Position start;
    // A wall clock that steps back would hold the timer up.
    private final long openedAt = clock.nanos();
    private long dueMicros = settings.delayMicros();
    private volatile long count;

    Ticks(Position start, long count) {
      this.start = start;
      this.count = count;
    }

    @Override
    public Bookmark start() {
      return new Bookmark(start, "");
    }

    @Override
    public EventBatch read() {
      boolean due = TickMessages.await(hasEnded() ? Long.MAX_VALUE : dueMicros - elapsedMicros());
      List<Event> events = due ? List.of(fire()) : List.of();
      return new EventBatch(events, new Position(0, first + count, 0), false);
    }

    @Override
    public boolean hasEnded() {
      return count >= settings.repeatCount();
    }

    @Override
    public void close() {}

    private Event fire() {
      long done = count;
      count = done + 1;
      dueMicros = Math.max(elapsedMicros(), dueMicros + settings.periodMicros());
      return messages.ofTimer(settings.name(), first + done, done + 1);
    }

    private long elapsedMicros() {
      return clock.nanosSince(openedAt) / 1000;
    }
  }
}
