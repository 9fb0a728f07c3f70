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
 * A timer without a {@code repeatCount}, whose period holds across restarts. A tick's position is
 * its due time in microseconds. The fingerprint is the due time of some tick, and is saved before
 * any fires. So a tick that a crash repeats has the same position, and a checkpoint covers it.
 */
final class EndlessTimer implements Source {
  private final TimerSettings settings;
  private final HostClock clock;
  private final TickMessages messages;
  private boolean hasOpened;
  private long count;
  private long lastCounted;

  EndlessTimer(String id, TimerSettings settings, HostClock clock) {
    this.settings = settings;
    this.clock = clock;
    this.messages = new TickMessages(id);
  }

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    boolean starts = !hasOpened;
    hasOpened = true;
    long reached = saved == null ? 0 : saved.position().lsn();
    // A wall clock that has stepped back must not hold the timer up.
    long now = Math.max(clock.micros(), reached);
    long earliest = starts ? now + settings.delayMicros() : now;
    long origin =
        saved == null || saved.fingerprint().isEmpty()
            ? Long.MAX_VALUE
            : Math.max(Long.parseLong(saved.fingerprint()), reached - 1);
    if (saved == null || origin > now) {
      long first = now + settings.delayMicros();
      return new Ticks(CountedTimer.BEFORE_ALL, first, first, now, first);
    }
    long due = origin < reached ? origin + settings.periodMicros() : origin;
    // A tick that is due takes the place of those that an earlier run did not finish.
    Position start = starts && due <= earliest ? CountedTimer.BEFORE_ALL : saved.position();
    return new Ticks(start, origin, due, now, earliest);
  }

  private final class Ticks implements MessageCapture {
    private final Bookmark start;
    private final long openedAt = clock.nanos();
    private final long openedMicros;
    private final long earliest;
    private Position reached;
    private long due;

    Ticks(Position start, long origin, long due, long openedMicros, long earliest) {
      this.start = new Bookmark(start, String.valueOf(origin));
      this.reached = start;
      this.due = due;
      this.openedMicros = openedMicros;
      this.earliest = earliest;
    }

    @Override
    public Bookmark start() {
      return start;
    }

    @Override
    public EventBatch read() {
      boolean isDue = TickMessages.await(Math.max(due, earliest) - micros());
      List<Event> events = isDue ? List.of(fire()) : List.of();
      return new EventBatch(events, reached, false);
    }

    @Override
    public void close() {}

    /** Of several ticks that are due, only the last fires. */
    private Event fire() {
      long period = settings.periodMicros();
      long tick = due + Math.max(0, micros() - due) / period * period;
      due = tick + period;
      reached = new Position(0, tick + 1, 0);
      // A tick that is repeated after a fault keeps its number.
      count += tick > lastCounted ? 1 : 0;
      lastCounted = tick;
      return messages.ofTimer(settings.name(), tick, count);
    }

    private long micros() {
      return openedMicros + clock.nanosSince(openedAt) / 1000;
    }
  }
}
