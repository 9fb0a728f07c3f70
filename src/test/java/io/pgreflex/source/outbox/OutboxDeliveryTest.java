package io.pgreflex.source.outbox;

import static io.pgreflex.source.outbox.OutboxDatabase.extensions;
import static io.pgreflex.source.outbox.OutboxDatabase.subscription;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.source.outbox.OutboxSettings.Delivery;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.value.ExactJson;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutboxDeliveryTest {
  private static final String SLOTS =
      " FROM pg_replication_slots WHERE database = current_database()";

  private TestDatabase db;
  private OutboxSource outbox;
  private Capture capture;
  private Bookmark saved;
  private final List<EventBatch> batches = new ArrayList<>();

  @AfterEach
  void drop() {
    stop();
    db.close();
  }

  @ParameterizedTest
  @MethodSource("io.pgreflex.testkit.TestPostgres#versions")
  void replicationGivesTheOrderOfCommitsEvenAcrossAStop(TestPostgres server) throws SQLException {
    start(server, Delivery.AUTO, "7d");
    stop();
    try (Connection slow = begin("INSERT INTO orders VALUES (1)")) {
      db.sql("INSERT INTO orders VALUES (2), (3)");
      slow.commit();
    }
    db.sql(
        "INSERT INTO pgstream.events (stream_id, payload) VALUES (2, '0'), (1, '{\"new\": {\"id\": 4}}')");
    List<Event> events = reopen().read(4);
    assertThat(ids(events)).containsExactly(2L, 3L, 1L, 4L);
    assertThat(events.get(0).commit()).isEqualTo(events.get(1).commit());
    assertThat(events.get(0).after().text(MessageEvents.HEADERS)).isEqualTo("{\"topic\": \"t\"}");
    assertThat(events.stream().map(Event::key)).doesNotHaveDuplicates();
  }

  @Test
  void theTableMissesNoLateCommitAndKeepsEachRowsOrder() throws SQLException {
    start(TestPostgres.shared(), Delivery.TABLE, "7d");
    db.sql(subscription("changed", "UPDATE"));
    try (Connection late = begin("INSERT INTO orders VALUES (1)");
        Connection early = begin("INSERT INTO orders VALUES (2)")) {
      db.sql("INSERT INTO orders VALUES (3)");
      assertThat(ids(read(1))).containsExactly(3L);
      early.commit();
      late.createStatement().execute("UPDATE orders SET total = 1 WHERE id = 2");
      late.commit();
    }
    List<Event> events = read(3);
    assertThat(ids(events)).containsExactly(2L, 1L, 2L);
    assertThat(events.get(0).key()).isEqualTo(events.get(2).key());
    assertThat(db.rows("SELECT" + SLOTS)).isEmpty();
  }

  @Test
  void aRoleThatMayNotReplicateReadsTheTable() {
    db = TestPostgres.shared().newDatabase();
    String role = OutboxDatabase.newRole(db);
    db.sql("GRANT CREATE ON DATABASE " + db.name() + " TO " + role, "CREATE TABLE orders (id int)");
    var connection = ConnectionSettings.of(db.dsn().replace("postgres@", role + ":secret@"));
    outbox = new OutboxSource(new OutboxSettings(connection, null, null, null), "events");
    reopen();
    db.sql(subscription("k", "INSERT"), "INSERT INTO orders VALUES (1)");
    assertThat(ids(read(1))).containsExactly(1L);
    stop();
    outbox.remove();
    assertThat(db.rows("SELECT tgname FROM pg_trigger")).isEmpty();
  }

  @Test
  @Tag("long")
  void aServerWithoutLogicalDecodingIsReadFromTheTable() {
    try (TestPostgres server = TestPostgres.own("wal_level = replica")) {
      start(server, Delivery.AUTO, "7d");
      db.sql("INSERT INTO orders VALUES (1)");
      assertThat(ids(read(1))).containsExactly(1L);
      stop();
    }
    db = TestPostgres.shared().newDatabase();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT pg_drop_replication_slot(slot_name)" + SLOTS,
        "SELECT pg_replication_slot_advance(slot_name, pg_current_wal_lsn())" + SLOTS,
        "DROP PUBLICATION pgstream_events"
      })
  void aLostSlotIsRepairedFromTheTableWithTheSamePositions(String loss) {
    start(TestPostgres.shared(), Delivery.REPLICATION, "7d");
    db.sql("INSERT INTO orders VALUES (1)");
    Event first = read(1).get(0);
    stop();
    db.sql("INSERT INTO orders VALUES (2)", loss, "INSERT INTO orders VALUES (3)");
    reopen();
    db.sql("INSERT INTO orders VALUES (4)");
    List<Event> events = read(4);
    assertThat(ids(events)).containsExactly(1L, 2L, 3L, 4L);
    assertThat(events.get(0)).isEqualTo(first);
  }

  @ParameterizedTest
  @EnumSource(names = {"REPLICATION", "TABLE"})
  void aLargeTransactionComesInBoundedParts(Delivery delivery) {
    start(TestPostgres.shared(), delivery, "7d");
    db.sql(
        "INSERT INTO orders VALUES (0, 1)",
        "INSERT INTO orders (id, region) SELECT i, repeat('x', CASE WHEN i < 9 THEN 600000 END) FROM generate_series(1, 5000) i",
        "INSERT INTO orders VALUES (5001)");
    assertThat(ids(read(5002))).isEqualTo(LongStream.range(0, 5002).boxed().toList());
    assertThat(batches)
        .anyMatch(EventBatch::open)
        .allMatch(b -> b.events().stream().mapToLong(Event::bytes).sum() < 3 << 20);
    assertThat(batches.get(batches.size() - 1).open()).isFalse();
  }

  @Test
  void onlyDeliveredEventsExpireAndAFailedOneIsLoggedAndKept() {
    start(TestPostgres.shared(), Delivery.TABLE, "0s");
    List<String> logged = new CopyOnWriteArrayList<>();
    var logger = java.util.logging.Logger.getLogger(OutboxPageReader.class.getName());
    logger.setFilter(
        entry -> logged.add(new java.util.logging.SimpleFormatter().formatMessage(entry)));
    db.sql("INSERT INTO orders VALUES (0), (1)", "INSERT INTO orders VALUES (2)");
    List<Event> events = read(2);
    logger.setFilter(null);
    assertThat(ids(events)).containsExactly(1L, 2L);
    assertThat(logged)
        .singleElement()
        .asString()
        .contains("subscription k has failed: division by zero");

    String kept = "SELECT payload #> '{new,id}' FROM pgstream.events ORDER BY seq";
    capture.check();
    assertThat(db.rows(kept)).containsExactly("0", "1", "2");
    capture.confirm(events.get(1).commit().first());
    capture.check();
    assertThat(db.rows(kept)).containsExactly("0", "2");

    stop();
    assertThatThrownBy(this::reopen).hasMessageContaining("the state was restored");
    saved = new Bookmark(events.get(1).commit().first(), saved.fingerprint());
    outbox =
        new OutboxSource(new OutboxSettings(db.settings(), 1L, "1h", Delivery.TABLE), "events");
    reopen().capture.confirm(new Position(0, Long.MAX_VALUE, 0));
    capture.check();
    assertThat(db.rows(kept)).containsExactly("0", "2");
  }

  @Test
  void aHostThatWakesWithAnOldBookmarkLeavesTheActiveOneItsPlace() {
    start(TestPostgres.shared(), Delivery.TABLE, "7d");
    db.sql("INSERT INTO orders VALUES (1)", "INSERT INTO orders VALUES (2)");
    capture.confirm(read(2).get(1).commit().first());
    capture.check();

    assertThatThrownBy(() -> outbox.open(saved, false)).hasMessageContaining("no longer has");
    assertThatCode(capture::check).doesNotThrowAnyException();
  }

  @Test
  void anOutboxThatWasRemovedLeavesNothingAndIsAGap() {
    start(TestPostgres.shared(), Delivery.REPLICATION, "7d");
    stop();
    outbox.remove();
    assertThat(outbox.footprint(null)).isEmpty();
    assertThat(
            db.rows(
                "SELECT"
                    + SLOTS
                    + " UNION SELECT FROM pg_publication UNION SELECT FROM pg_trigger"))
        .isEmpty();
    assertThatThrownBy(this::reopen)
        .isInstanceOfSatisfying(Fault.class, f -> assertThat(f.kind()).isEqualTo(Fault.Kind.GAP));
    capture = outbox.open(saved, true);
    assertThat(capture.start().position().era()).isGreaterThan(saved.position().era());
  }

  private void start(TestPostgres server, Delivery delivery, String retention) {
    db = OutboxDatabase.open(server.newDatabase());
    db.sql(
        subscription(
            "k",
            "INSERT",
            "metadata",
            "{\"topic\": \"t\"}",
            "payload_extensions",
            extensions("a", "1 / coalesce(new.total, new.id)")));
    outbox = new OutboxSource(new OutboxSettings(db.settings(), 1L, retention, delivery), "events");
    reopen();
  }

  /** Always from where the first capture started. */
  private OutboxDeliveryTest reopen() {
    capture = outbox.open(saved, false);
    saved = capture.start();
    return this;
  }

  private void stop() {
    if (capture != null) {
      capture.close();
      capture = null;
      db.awaitRows("SELECT" + SLOTS + " AND active");
    }
  }

  private List<Event> read(int count) {
    List<Event> events = new ArrayList<>();
    Instant limit = Instant.now().plusSeconds(60);
    while (events.size() < count && Instant.now().isBefore(limit)) {
      batches.add(capture.read());
      events.addAll(batches.get(batches.size() - 1).events());
    }
    return events;
  }

  private Connection begin(String sql) throws SQLException {
    Connection connection = db.connect();
    connection.setAutoCommit(false);
    connection.createStatement().execute(sql);
    return connection;
  }

  private static List<Long> ids(List<Event> events) {
    return events.stream()
        .map(event -> (Map<?, ?>) ExactJson.parse(event.after().text(MessageEvents.BODY)))
        .map(body -> (Long) ((Map<?, ?>) body.get("new")).get("id"))
        .toList();
  }
}
