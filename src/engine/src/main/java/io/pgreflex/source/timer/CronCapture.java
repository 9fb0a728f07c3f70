package io.pgreflex.source.timer;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import io.pgreflex.source.MessageCapture;
import io.pgreflex.source.timer.CronSettings.Missed;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Emits the due times of a schedule. An event's position is its due time in seconds, so each host
 * gives it the same id, and a checkpoint covers it once it is done. The fingerprint is the
 * schedule.
 */
final class CronCapture implements MessageCapture {
  // A restart or a takeover takes less, and so misses nothing.
  private static final long GRACE_SECONDS = 60;
  private static final long MICROS = 1_000_000;
  private static final int MAX_BATCH = 100;

  private final String id;
  private final CronSettings settings;
  private final CronSchedule schedule;
  private final HostClock clock;
  private final TickMessages messages;
  private final Position start;
  // Every due time before this second has fired or has been skipped.
  private long reached;
  private long due;
  private String skipped = "";

  CronCapture(
      String id,
      CronSettings settings,
      @Nullable Bookmark saved,
      boolean acceptGap,
      HostClock clock) {
    this.id = id;
    this.settings = settings;
    this.schedule = settings.schedule;
    this.clock = clock;
    this.messages = new TickMessages(id);
    this.start = saved == null ? new Position(0, second(), 0) : resume(saved, acceptGap);
    advanceTo(start.lsn());
  }

  @Override
  public Bookmark start() {
    return new Bookmark(start, schedule.toString());
  }

  @Override
  public EventBatch read() {
    TickMessages.await(due * MICROS - clock.micros());
    long now = second();
    skipMissed(now);
    List<Event> events = new ArrayList<>();
    while (due <= now && events.size() < MAX_BATCH) {
      var headers = Map.of("cron.name", settings.name, "cron.dueTime", schedule.format(due));
      events.add(messages.of(new Commit(id, start.era(), due, due * MICROS), headers));
      advanceTo(due + 1);
    }
    return new EventBatch(events, new Position(start.era(), reached, 0), false);
  }

  @Override
  public void show(EntryStatus status) {
    status.note("It is next due at " + schedule.format(due) + ".");
    if (isAheadOfClock(reached)) {
      status.remark(
          ("The clock has gone back from %s, and nothing fires until it is there again. If it was"
                  + " wrong then, run `pgreflex resync --source %s`.")
              .formatted(schedule.format(reached - 1), id));
    } else {
      status.remark(skipped);
    }
  }

  @Override
  public void close() {}

  private Position resume(Bookmark saved, boolean acceptGap) {
    Position position = saved.position();
    long now = second();
    if (acceptGap && isAheadOfClock(position.lsn())) {
      return new Position(position.nextEra(), now, 0);
    } else if (saved.fingerprint().equals(schedule.toString())) {
      return position;
    }
    // An edited schedule starts now, or the edit would fire times that were never meant to be due.
    CronSchedule former = CronSchedule.parse(saved.fingerprint());
    long owed = former.firstFrom(position.lsn());
    if (owed < now) {
      skipped = SkippedTimes.upTo(former, owed, now - 1).describe("since its schedule was edited");
    }
    return position.max(new Position(position.era(), now, 0));
  }

  private void skipMissed(long now) {
    long limit = now - GRACE_SECONDS - 1;
    if (due > limit || settings.missed == Missed.ALL) {
      return;
    }
    if (settings.missed == Missed.LATEST) {
      limit = Math.min(limit, schedule.lastUpTo(due, now) - 1);
    }
    if (due <= limit) {
      SkippedTimes times = SkippedTimes.upTo(schedule, due, limit);
      skipped = times.describe("for being over a minute late (missed=all would fire each)");
      advanceTo(times.last() + 1);
    }
  }

  private void advanceTo(long second) {
    reached = second;
    due = schedule.firstFrom(second);
  }

  private boolean isAheadOfClock(long second) {
    return second > second() + GRACE_SECONDS;
  }

  private long second() {
    return Math.floorDiv(clock.micros(), MICROS);
  }
}
