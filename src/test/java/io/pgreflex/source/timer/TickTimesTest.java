package io.pgreflex.source.timer;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.pipeline.HostClock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Schedules and timers under a clock that the test sets. Each open stands for a restart. */
class TickTimesTest {
  private final EntryStatus status = EntryStatus.unseen("source", "it/cron");
  private long wallMicros;
  private long nanos;
  private Capture capture;
  private Bookmark saved;
  private List<Event> events;

  private final HostClock clock =
      new HostClock() {
        @Override
        public long nanos() {
          return nanos;
        }

        @Override
        public long micros() {
          return wallMicros;
        }
      };

  @ParameterizedTest
  @CsvSource({
    "latest, 04T10:00:00, 04T03, 2 times from 2027-01-02T03:00:00Z to 2027-01-03T03:00:00Z",
    "latest, 02T23:00:00, 02T03,",
    "all, 04T10:00:00, 02T03 03T03 04T03,",
    "none, 04T10:00:00, '', 3 times from 2027-01-02T03:00:00Z to 2027-01-04T03:00:00Z",
    "none, 03T03:01:00, 03T03, the time 2027-01-02T03:00:00Z"
  })
  void missedTimesFireOrAreShown(String missed, String back, String fired, String skipped) {
    at("01T12:00:00").cron("0 3 * * *", missed, false);
    at(back).cron("0 3 * * *", missed, false);

    assertThat(String.join(" ", dueTimes())).isEqualTo(fired);
    assertThat(detail()).contains("next due at");
    if (skipped == null) {
      assertThat(detail()).doesNotContain("skipped");
    } else {
      assertThat(detail()).contains("It skipped " + skipped);
    }
  }

  @Test
  void aYearOfMissedSecondsIsNotCountedToItsEnd() {
    at("01T00:00:00").cron("* * * * * *", "latest", false);
    wallMicros += Duration.ofDays(365).toMillis() * 1000;

    assertThat(read()).hasSize(61);
    assertThat(detail()).contains("over 1000 times");
  }

  @Test
  void aCrashRepeatsTheVerySameEvent() {
    at("01T12:00:00").cron("@daily", "latest", false);
    Bookmark before = saved;
    String id = at("02T00:00:00").read().get(0).id();

    saved = before;
    at("02T09:00:00").cron("0  0 * * *", "latest", false);
    assertThat(read()).extracting(Event::id).containsExactly(id);
  }

  @Test
  void anEditedScheduleBeginsAtItsStart() {
    at("01T12:00:00").cron("0 3 * * *", "all", false);
    at("02T15:00:00").cron("0 12 * * *", "all", false);

    assertThat(dueTimes()).isEmpty();
    assertThat(detail()).contains("skipped the time 2027-01-02T03:00:00Z, since its schedule was");
    assertThat(at("03T12:00:00").dueTimes()).containsExactly("03T12");
  }

  @Test
  void aClockThatGoesBackRepeatsNothingUntilAResync() {
    at("01T12:00:00").cron("0 3 * * *", "latest", false);
    assertThat(at("20T03:00:00").dueTimes()).containsExactly("20T03");
    Event ahead = events.get(0);

    assertThat(at("02T03:00:00").dueTimes()).isEmpty();
    assertThat(detail()).contains("clock has gone back", "pgreflex resync --source it/cron");

    cron("0 3 * * *", "latest", true);
    assertThat(dueTimes()).containsExactly("02T03");
    assertThat(events.get(0).position()).isGreaterThan(ahead.position());
    assertThat(detail()).doesNotContain("gone back");
  }

  @Test
  void aTimersPeriodHoldsAcrossRestartsAndEdits() {
    at("01T10:00:00").timer(24, 0);
    Bookmark beforeFirst = saved;
    String first = read().get(0).id();

    saved = beforeFirst;
    at("01T10:00:05").timer(24, 0);
    assertThat(read()).extracting(Event::id).containsExactly(first);

    at("01T20:00:00").timer(24, 0);
    assertThat(read()).isEmpty();
    assertThat(at("02T10:00:00").read()).hasSize(1);
    assertThat(MessageEvents.headers(events.get(0)).get("timer.counter")).hasToString("1");

    at("05T12:00:00").timer(24, 0);
    assertThat(saved.position()).isEqualTo(CountedTimer.BEFORE_ALL);
    assertThat(read()).hasSize(1);
    assertThat(read()).isEmpty();

    timer(3, 0);
    assertThat(read()).isEmpty();
    assertThat(at("05T13:00:00").read()).hasSize(1);
  }

  @Test
  void aTimerWaitsItsDelayAndNoLongerThanItsPeriodForAClockThatWentBack() {
    at("20T10:00:00").timer(24, 1);
    assertThat(read()).isEmpty();
    assertThat(at("20T11:00:00").read()).hasSize(1);

    at("01T00:00:00").timer(24, 1);
    assertThat(at("02T00:00:00").read()).hasSize(1);
  }

  private TickTimesTest at(String dayAndTime) {
    long next = Instant.parse("2027-01-" + dayAndTime + "Z").toEpochMilli() * 1000;
    nanos += Math.max(0, next - wallMicros) * 1000;
    wallMicros = next;
    return this;
  }

  private void cron(String at, String missed, boolean resync) {
    var settings = new CronSettings("it", at, null, missed);
    capture = new CronCapture("it/cron", settings, saved, resync, clock);
    saved = capture.start();
  }

  private void timer(int periodHours, int delayHours) {
    var settings =
        new TimerSettings("it", Duration.ofHours(delayHours), Duration.ofHours(periodHours), 0);
    capture = new EndlessTimer("it/timer", settings, clock).open(saved, false);
    saved = capture.start();
  }

  private List<Event> read() {
    EventBatch batch = capture.read();
    capture.show(status);
    saved = new Bookmark(batch.next(), capture.fingerprint());
    events = batch.events();
    return events;
  }

  private List<String> dueTimes() {
    return read().stream()
        .map(event -> MessageEvents.headers(event).get("cron.dueTime").toString().substring(8, 13))
        .toList();
  }

  private String detail() {
    return status.line().detail();
  }
}
