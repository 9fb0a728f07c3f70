package io.pgreflex.source.timer;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.time.Duration;
import java.util.Map;

/** Waits for the ticks of a timer or a schedule, and makes their messages. */
final class TickMessages {
  private static final long POLL_MILLIS = 100;

  private final String source;
  private final Relation relation;

  TickMessages(String source) {
    this.source = source;
    this.relation = MessageEvents.shape(source, ColumnType.TEXT);
  }

  /** Sleeps for this time, or as long as one read may wait. Returns whether the time is over. */
  static boolean await(long micros) {
    long millis = -Math.floorDiv(-micros, 1000);
    Backoff.sleep(Duration.ofMillis(Math.max(0, Math.min(millis, POLL_MILLIS))));
    return millis <= POLL_MILLIS;
  }

  Event ofTimer(String name, long position, long counter) {
    Commit commit = new Commit(source, 0, position, System.currentTimeMillis() * 1000);
    String fired = commit.time().toString();
    return of(
        commit, Map.of("timer.name", name, "timer.counter", counter, "timer.firedTime", fired));
  }

  Event of(Commit commit, Map<String, ?> headers) {
    // Each tick has a key of its own, so none waits behind one that has failed.
    return MessageEvents.of(
        commit, 0, relation, Tuple.of(null, ExactJson.write(headers)), commit.lsn());
  }
}
