package io.pgreflex.source.poll;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Source;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.value.ExactJson;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PollTest {
  private static final String EVENTS =
      "CREATE TABLE events (id serial PRIMARY KEY, at timestamptz NOT NULL DEFAULT now(), note text)";

  private final TestDatabase database = TestPostgres.shared().newDatabase();
  private final List<Event> events = new ArrayList<>();
  private Position next;

  @AfterEach
  void dropDatabase() {
    database.close();
  }

  @Test
  void aTieLargerThanAPageComesOnceAndInTheOrderOfItsKey() {
    database.sql(
        EVENTS, "INSERT INTO events (note) SELECT repeat('x', 300) FROM generate_series(1, 12000)");
    try (Capture capture = open("at", null)) {
      await(capture, IntStream.rangeClosed(1, 12_000).toArray());
      database.sql("INSERT INTO events (at) SELECT max(at) FROM events");
      await(capture, IntStream.rangeClosed(1, 12_001).toArray());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "at, SELECT 1, INSERT INTO events VALUES (1)",
    "id, INSERT INTO events VALUES (1), SELECT 1"
  })
  void aTransactionThatCommitsLateIsNotMissed(String column, String early, String late)
      throws SQLException {
    database.sql(
        EVENTS,
        "CREATE ROLE %1$s LOGIN PASSWORD 'p'; GRANT SELECT ON events TO %1$s"
            .formatted(database.name()));
    var reader =
        ConnectionSettings.of(database.dsn().replace("postgres@", database.name() + ":p@"));
    try (Capture capture =
            new PollSettings(reader, "events", column, "10ms").create("p").open(null, false);
        Connection slow = database.connect();
        Statement statement = slow.createStatement()) {
      statement.execute("BEGIN; " + early);
      database.sql("INSERT INTO events VALUES (2)");
      IntStream.range(0, 4).forEach(i -> assertThat(read(capture)).isEmpty());
      statement.execute(late + "; COMMIT");
      await(capture, 1, 2);
    }
  }

  @Test
  @Tag("long")
  void aTransactionThatIsPreparedWhileItIsAwaitedIsNotMissed() throws SQLException {
    try (TestPostgres server = TestPostgres.own("max_prepared_transactions=1")) {
      TestDatabase own = server.newDatabase().sql(EVENTS);
      try (Capture capture =
              new PollSettings(own.settings(), "events", "id", "10ms")
                  .create("p")
                  .open(null, false);
          Connection slow = own.connect();
          Statement statement = slow.createStatement()) {
        statement.execute("BEGIN; INSERT INTO events VALUES (1)");
        own.sql("INSERT INTO events VALUES (2)");
        IntStream.range(0, 3).forEach(i -> assertThat(read(capture)).isEmpty());
        statement.execute("PREPARE TRANSACTION 'late'");
        IntStream.range(0, 3).forEach(i -> assertThat(read(capture)).isEmpty());
        statement.execute("COMMIT PREPARED 'late'");
        await(capture, 1, 2);
      }
    }
  }

  @Test
  void aRowKeepsItsPositionWhenOthersOfItsTieAreGone() {
    database.sql(
        "CREATE TABLE events (id int, kind text, at timestamp(3) DEFAULT now(), PRIMARY KEY (kind, id))",
        "INSERT INTO events SELECT i, 'é' FROM generate_series(1, 20) i");
    Bookmark start;
    try (Capture capture = open("at", null)) {
      start = capture.start();
      Eventually.holds(() -> assertThat(read(capture)).hasSize(20));
    }
    List<String> kept = events.stream().filter(e -> id(e) % 2 == 0).map(Event::id).toList();
    events.clear();
    database.sql("DELETE FROM events WHERE id % 2 = 1");
    try (Capture capture = open("at", start)) {
      Eventually.holds(() -> assertThat(read(capture)).hasSize(10));
      assertThat(events).extracting(Event::id).isEqualTo(kept);
    }
  }

  @Test
  void itGoesOnFromItsPositionAndARowDatedInTheFutureHidesNone() {
    database.sql(
        EVENTS,
        "INSERT INTO events VALUES (-1, '0001-01-01Z'), (1, '1969-12-31 23:59:59.999999Z'), (8, now() + '1 day'), (9, 'infinity')");
    Bookmark saved;
    try (Capture capture = open("at", null)) {
      await(capture, -1, 1);
      saved = new Bookmark(next, capture.fingerprint());
    }
    database.sql("INSERT INTO events VALUES (2)");
    try (Capture capture = open("at", saved)) {
      await(capture, -1, 1, 2);
    }

    assertThatThrownBy(() -> open("id", saved)).hasMessageContaining("pgreflex resync");
    try (Capture resynced = settings("id").create("p").open(saved, true)) {
      Position start = resynced.start().position();
      assertThat(start).isGreaterThan(saved.position()).isEqualTo(new Position(start.era(), 0, 0));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "CREATE TABLE \"Events\" (at int) | no table public.events",
        "CREATE TABLE events (id int) | no column at",
        "CREATE TABLE events (at date PRIMARY KEY) | of type date",
        "CREATE TABLE events (at int) | no primary key",
        "CREATE TABLE events (at int GENERATED ALWAYS AS IDENTITY (CACHE 20) PRIMARY KEY) | CACHE 1"
      })
  void aTableThatCannotBePolledIsRefusedAtTheStart(String table, String cause) {
    database.sql(table);
    assertThatThrownBy(() -> open("at", null))
        .isInstanceOf(Fault.class)
        .hasMessageContaining(cause);
  }

  @Test
  void rowSecurityIsRefusedRatherThanRowsPassedOver() {
    String role = database.name();
    database.sql(
        EVENTS,
        "CREATE ROLE %1$s LOGIN PASSWORD 'p'; GRANT SELECT ON events TO %1$s".formatted(role),
        "CREATE POLICY last ON events USING (id = 3)");
    var reader = ConnectionSettings.of(database.dsn().replace("postgres@", role + ":p@"));
    Source source = new PollSettings(reader, "events", "id", "10ms").create("p");
    try (Capture capture = source.open(null, false)) {
      database.sql(
          "ALTER TABLE events ENABLE ROW LEVEL SECURITY; INSERT INTO events VALUES (1), (2), (3)");
      assertThatThrownBy(capture::read).hasMessageContaining("row-level security");
    }
    assertThatThrownBy(() -> source.open(null, false)).hasMessageContaining(role + " BYPASSRLS");
    assertThatThrownBy(
            () -> new PollSettings(reader, "events", "id", null).create("poll").diagnose(null))
        .hasMessageContaining("row security");
    database.sql("ALTER ROLE " + role + " BYPASSRLS");
    try (Capture capture = source.open(null, false)) {
      await(capture, 1, 2, 3);
    }
  }

  @Test
  void anIntervalMustBeAPositiveTime() {
    for (String bad : List.of("", "soon", "0s", "-1s", "99999999999999999999s")) {
      assertThatThrownBy(() -> new PollSettings(database.settings(), "t", "c", bad))
          .isInstanceOf(BadSetting.class);
    }
    assertThat(new PollSettings(database.settings(), "t", "c", "1m30s").create("p")).isNotNull();
  }

  private PollSettings settings(String column) {
    return new PollSettings(database.settings(), "public.events", column, "10ms");
  }

  private Capture open(String column, Bookmark saved) {
    return settings(column).create("p").open(saved, false);
  }

  private void await(Capture capture, int... ids) {
    List<Integer> expected = IntStream.of(ids).boxed().toList();
    // Outside the wait, which would hide a fault.
    read(capture);
    Eventually.holds(() -> assertThat(read(capture)).isEqualTo(expected));
  }

  private List<Integer> read(Capture capture) {
    EventBatch batch = capture.read();
    events.addAll(batch.events());
    next = batch.next();
    return events.stream().map(PollTest::id).toList();
  }

  private static int id(Event event) {
    Map<?, ?> row = (Map<?, ?>) ExactJson.parse(event.after().text(MessageEvents.BODY));
    return ((Long) row.get("id")).intValue();
  }
}
