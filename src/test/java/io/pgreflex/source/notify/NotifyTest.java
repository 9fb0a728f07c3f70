package io.pgreflex.source.notify;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.postgres.Session;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.value.ExactJson;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class NotifyTest {
  private final TestDatabase database = TestPostgres.shared().newDatabase();
  private final NotifySettings settings =
      new NotifySettings(database.settings(), List.of("a", "B \"x\""));
  private final List<Event> events = new ArrayList<>();

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  @Test
  void aGapComesFirstAndThenEachNotificationWithItsHeaders() throws SQLException {
    try (Capture capture = settings.create("n").open(null, false);
        Connection sender = database.connect();
        Statement statement = sender.createStatement()) {
      statement.execute(
          "SELECT pg_notify('b \"x\"', 'another case'), pg_notify('B \"x\"', E'\"é\\n')");
      statement.execute("NOTIFY a");
      statement.execute("NOTIFY a");
      ResultSet sent = statement.executeQuery("SELECT pg_backend_pid()");
      assertThat(sent.next()).isTrue();
      long pid = sent.getLong(1);

      await(capture, "gap a", "gap B \"x\"", "\"é\n", "", "");
      assertThat(ExactJson.parse(events.get(2).after().text(MessageEvents.HEADERS)))
          .isEqualTo(
              Map.of(
                  "HelixPgChannel", "B \"x\"",
                  "HelixPgNotifyPID", pid,
                  "HelixPgPayload", "\"é\n",
                  "postgres.channel", "B \"x\"",
                  "postgres.notifyPid", pid));
      assertThat(events).extracting(Event::key).doesNotHaveDuplicates();
      assertThat(events).extracting(Event::position).isSorted().doesNotHaveDuplicates();
    }
  }

  @Test
  void aCaptureStartsBeyondAllOfTheLastEvenIfTheClockSteppedBack() {
    Bookmark saved = new Bookmark(new Position(7, Long.MAX_VALUE / 2, 0), "");
    try (Capture capture = settings.create("n").open(saved, false)) {
      database.sql("NOTIFY a, 'unsaved'");
      await(capture, "gap a", "gap B \"x\"", "unsaved");
      saved = capture.start();
    }
    try (Capture capture = settings.create("n").open(saved, false)) {
      assertThat(capture.start().position()).isGreaterThan(events.get(2).position());
      assertThat(capture.start().position().era()).isEqualTo(7);
    }
  }

  @Test
  void theSocketIsDrainedWhileNobodyReadsAndWhatOverflowsIsFollowedByAGap() {
    NotifyListener listener = NotifyListener.open(settings, 15_000, Duration.ofSeconds(30));
    try (Capture capture = new NotifyCapture("n", List.of("a"), null, listener)) {
      // Far more than the sockets hold.
      database.sql("SELECT pg_notify('a', rpad(i::text, 7000)) FROM generate_series(1, 3000) i");
      database.awaitRows("SELECT pg_notification_queue_usage() * 8 * 2 ^ 30 < 100000", "t");

      Eventually.holds(
          () -> assertThat(read(capture)).startsWith("gap a", "1" + " ".repeat(6999), "gap a"));
      Eventually.holds(
          () -> {
            database.sql("NOTIFY a, 'later'");
            assertThat(read(capture)).contains("later");
          });
    }
  }

  @Test
  void aLostConnectionIsAnOutageAfterAllThatCameBeforeIt() {
    try (Capture capture = settings.create("n").open(null, false)) {
      database.sql("NOTIFY a, 'last'");
      await(capture, "gap a", "gap B \"x\"", "last");
      database.sql(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pgreflex listen'");
      Eventually.holds(() -> assertOutage(capture::read, "57P01"));
    }
  }

  @Test
  void aConnectionThatGoesDeafIsNoticed() {
    Session listening = Session.open(database.settings(), "test");
    Session probing = Session.open(database.settings(), "test");
    NotifyListener listener = new NotifyListener(listening, probing, 1000, Duration.ofSeconds(2));
    try (Capture capture =
        new NotifyCapture("n", List.of("a"), null, listener.listen(List.of("a")))) {
      listening.sendQuery("UNLISTEN *");
      Eventually.holds(
          () -> {
            capture.check();
            assertOutage(capture::read, "did not arrive");
          });
    }
  }

  @Test
  void aNameThatListenWouldCutShortIsRefused() {
    assertThatThrownBy(() -> new NotifySettings(database.settings(), List.of("é".repeat(32))))
        .isInstanceOf(BadSetting.class)
        .hasMessageContaining("63 bytes");
  }

  private static void assertOutage(Runnable work, String problem) {
    assertThatThrownBy(work::run)
        .hasMessageContaining(problem)
        .isInstanceOfSatisfying(
            Fault.class, e -> assertThat(e.kind()).isEqualTo(Fault.Kind.OUTAGE));
  }

  private void await(Capture capture, String... expected) {
    Eventually.holds(() -> assertThat(read(capture)).containsExactly(expected));
  }

  private List<String> read(Capture capture) {
    events.addAll(capture.read().events());
    return events.stream()
        .map(
            e ->
                e.after() == null
                    ? "gap " + e.relation().name()
                    : e.after().text(MessageEvents.BODY))
        .toList();
  }
}
