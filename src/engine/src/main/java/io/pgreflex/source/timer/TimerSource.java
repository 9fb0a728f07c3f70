package io.pgreflex.source.timer;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Source;
import io.pgreflex.source.MessageCapture;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Emits the ticks of a timer. Ticks belong to one run of the host. Their positions come from the
 * clock, so they lie beyond every earlier checkpoint.
 */
final class TimerSource implements Source {
  private static final long POLL_MILLIS = 100;
  private static final Position BEFORE_ALL = Position.ORIGIN.next();

  private final String id;
  private final TimerSettings settings;
  private final Relation relation;
  // The position of this run's first tick, which is its time in microseconds.
  private long first;

  TimerSource(String id, TimerSettings settings) {
    this.id = id;
    this.settings = settings;
    this.relation = MessageEvents.shape(id, ColumnType.TEXT);
  }

  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    long reached = saved == null ? 0 : saved.position().lsn();
    if (first != 0) {
      return new Ticks(
          saved == null ? BEFORE_ALL : saved.position(), Math.max(first, reached) - first);
    }
    first = Math.max(reached, System.currentTimeMillis() * 1000);
    // Going back drops the ticks that an earlier run left in a backlog. Otherwise a
    // job that failed, and was started again, would run twice.
    return new Ticks(BEFORE_ALL, 0);
  }

  /** A wall clock that steps back would hold the timer up. */
  private static long monotonicMillis() {
    return System.nanoTime() / 1_000_000;
  }

  private final class Ticks implements MessageCapture {
    private final Position start;
    private long dueMillis = monotonicMillis() + settings.delay().toMillis();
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
      long wait = hasEnded() ? Long.MAX_VALUE : dueMillis - monotonicMillis();
      Backoff.sleep(Duration.ofMillis(Math.max(0, Math.min(wait, POLL_MILLIS))));
      List<Event> events = wait > POLL_MILLIS ? List.of() : List.of(fire());
      return new EventBatch(events, new Position(0, first + count, 0), false);
    }

    @Override
    public boolean hasEnded() {
      return settings.repeatCount() > 0 && count >= settings.repeatCount();
    }

    @Override
    public void close() {}

    private Event fire() {
      long now = System.currentTimeMillis();
      long done = count;
      Commit commit = new Commit(id, 0, first + done, now * 1000);
      count = done + 1;
      dueMillis = Math.max(monotonicMillis(), dueMillis + settings.period().toMillis());
      String fired = commit.time().toString();
      var headers =
          Map.of("timer.name", settings.name(), "timer.counter", count, "timer.firedTime", fired);
      // Each tick has a key of its own, so none waits behind one that has failed.
      return MessageEvents.of(
          commit, 0, relation, Tuple.of(null, ExactJson.write(headers)), commit.lsn());
    }
  }
}
