package io.pgreflex.pipeline.query;

import static io.pgreflex.pipeline.query.SourceClock.TOLERANCE;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.IntervalTimer;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.store.ClockReadings.Reading;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Gives each transaction the time that the queries see, and makes a tick arrive when a timer is
 * due. That time is the commit time, unless it lies in the future or goes back.
 *
 * <p>A replay must see the same ticks and times, whatever the clocks say by then. So each tick and
 * each judgement is stored as a {@link Reading} before it is handed on. A reading also covers the
 * commits of the next few seconds, so a busy source needs few.
 */
public final class QueryTime {
  private static final Duration TICK_EVERY = Duration.ofMillis(100);
  private static final long CAUGHT_UP_AFTER_IDLE_READS = 10;

  private final RunContext context;
  private final String source;
  private final SourceClock clock;
  private final IntervalTimer ticking;
  private final List<LiveQuery> queries;
  private final TreeMap<Position, Reading> readings = new TreeMap<>();
  private final List<Reading> unsaved = new ArrayList<>();
  // The ticks before this position have been handed on.
  private Position reached;
  // How old the last commit that was believed was when it arrived.
  private long lag;
  private long idleReads;

  private boolean passedAllReplay;

  public QueryTime(String source, SourceClock clock, RunContext context, List<LiveQuery> queries) {
    this.context = context;
    this.source = source;
    this.clock = clock;
    this.ticking = new IntervalTimer(TICK_EVERY, context.clock());
    this.queries = queries.stream().filter(each -> each.query().needsClock()).toList();
    this.reached = context.start();
    if (!this.queries.isEmpty()) {
      context.store().clockReadings().all().forEach(each -> readings.put(each.position(), each));
    }
  }

  /** The batch with all the ticks that belong in it. Its times are then stored. */
  public EventBatch admit(EventBatch batch) {
    if (queries.isEmpty()) {
      return batch;
    }
    Position last = readings.floorKey(reached);
    if (last != null) {
      readings.headMap(last).clear();
    }
    judgeAll(batch.events());
    if (!unsaved.isEmpty()) {
      context.store().clockReadings().add(unsaved);
      unsaved.clear();
    }
    return withTicks(batch);
  }

  /** The time of a transaction of the batch that was admitted last. */
  public long of(Commit commit) {
    Reading reading = readings.isEmpty() ? null : readings.get(commit.first());
    return reading == null ? commit.micros() : reading.micros();
  }

  /** Called between batches, once the queries have seen the last. */
  public void wake(EventBatch last) {
    if (queries.isEmpty() || last.open()) {
      return;
    }
    long now = clock.now(context);
    boolean wanted = false;
    for (LiveQuery query : queries) {
      boolean ahead = query.isAheadOf(now);
      if (ahead && passedAllReplay) {
        throw query.restartClock(last.next());
      }
      wanted |= ahead || query.isWaking(now);
    }
    if (wanted && ticking.isDue()) {
      context.capture().tick();
    }
  }

  private void judgeAll(List<Event> events) {
    idleReads = events.isEmpty() ? idleReads + 1 : 0;
    if (idleReads >= CAUGHT_UP_AFTER_IDLE_READS) {
      lag = 0;
    }
    long now = clock.now(context);
    boolean asked = false;
    for (int i = 0; i < events.size(); i = EventBatch.endOfTransaction(events, i)) {
      Commit commit = events.get(i).commit();
      boolean tick = events.get(i).relation().isClock();
      if (!asked && commit.micros() > now + TOLERANCE) {
        asked = true;
        now = clock.read(context);
      }
      judge(commit, tick, now);
    }
  }

  private void judge(Commit commit, boolean tick, long now) {
    Position position = commit.first();
    Map.Entry<Position, Reading> entry = readings.floorEntry(position);
    Reading last = entry == null ? null : entry.getValue();
    if (last != null && last.position().equals(position)) {
      return;
    }
    long micros = commit.micros();
    boolean goesBack = last != null && micros < Math.min(last.micros(), now) - TOLERANCE;
    boolean believed = !goesBack && micros <= now + TOLERANCE;
    boolean covered = last != null && micros >= last.micros() - TOLERANCE && micros <= last.limit();
    if (believed || tick) {
      lag = believed ? Math.max(0, now - micros) : 0;
    }
    if (tick || !covered) {
      Reading reading = new Reading(position, believed ? micros : now - lag, now + TOLERANCE, tick);
      readings.put(position, reading);
      unsaved.add(reading);
    }
    passedAllReplay |= tick;
  }

  /** A tick that has just arrived gives way to its reading, which is all that a replay has. */
  private EventBatch withTicks(EventBatch batch) {
    List<Event> events = batch.events();
    Position end = batch.next();
    if (!events.isEmpty()) {
      end = end.max(events.get(events.size() - 1).commit().first().next());
    }
    Position from = reached;
    reached = reached.max(end);
    Collection<Reading> passed = readings.subMap(from, reached).values();
    List<Event> ticks = passed.stream().filter(Reading::tick).map(this::tick).toList();
    if (ticks.isEmpty()) {
      return batch;
    }
    List<Event> all = new ArrayList<>(ticks);
    events.stream().filter(event -> !event.relation().isClock()).forEach(all::add);
    all.sort(Comparator.comparing(event -> event.commit().first()));
    return new EventBatch(all, batch.next(), batch.open(), batch.writers());
  }

  private Event tick(Reading reading) {
    Position at = reading.position();
    return Event.tick(new Commit(source, at.era(), at.lsn(), reading.micros()));
  }
}
