package io.pgreflex.source.postgres.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.TableChunk;
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.source.postgres.PostgresSource;
import io.pgreflex.source.postgres.SourceFixture;
import io.pgreflex.testkit.Captures;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Order, batches, resuming, and what the server is told. */
class PositionsTest {
  private final SourceFixture f =
      new SourceFixture().sql("CREATE TABLE t (id int PRIMARY KEY)").track("t");

  @AfterEach
  void close() {
    f.close();
  }

  @Test
  void aTransactionThatWritesFirstAndCommitsLastSurvivesARestartInBetween() throws SQLException {
    f.start();
    try (Connection early = f.begin("INSERT INTO t VALUES (1)")) {
      assertThat(f.sql("INSERT INTO t VALUES (2)").changes()).containsExactly("INSERT t 2");
      f.stop();
      early.commit();
    }
    assertThat(f.start().changes()).containsExactly("INSERT t 1");
  }

  @Test
  void readingAgainGivesTheSameIdsFromAnyTransactionBoundary() {
    f.start();
    Bookmark origin = f.saved;
    f.sql(
        "COPY t FROM PROGRAM 'seq 3'",
        "INSERT INTO t VALUES (4)",
        "UPDATE t SET id = 4 WHERE id = 4; DELETE FROM t WHERE id = 4");
    List<Event> events = Captures.drain(f.capture);
    List<String> ids = events.stream().map(Event::id).toList();
    assertThat(ids).hasSize(6).doesNotHaveDuplicates();

    for (int first : new int[] {0, 3, 4}) {
      f.saved = new Bookmark(events.get(first).position(), origin.fingerprint());
      f.start().capture.tick();
      List<String> again = new ArrayList<>();
      Eventually.holds(
          () -> {
            f.capture.read().events().stream()
                .filter(e -> e.relation().name().equals("t"))
                .forEach(e -> again.add(e.id()));
            assertThat(again).isEqualTo(ids.subList(first, ids.size()));
          });
    }
  }

  @Test
  void aLargeTransactionComesInBoundedPartsOfItsOwn() {
    f.start()
        .sql(
            "INSERT INTO t VALUES (0)",
            "INSERT INTO t SELECT generate_series(1, 20000)",
            "INSERT INTO t VALUES (-1)");
    List<EventBatch> batches = Captures.batches(f.capture);

    Commit large =
        batches.stream()
            .filter(EventBatch::open)
            .findFirst()
            .orElseThrow()
            .events()
            .get(0)
            .commit();
    boolean inside = false;
    List<Position> positions = new ArrayList<>();
    for (EventBatch batch : batches) {
      assertThat(batch.events().stream().mapToLong(Event::bytes).sum()).isLessThan(1 << 20);
      boolean part = inside || batch.open();
      assertThat(batch.events()).allMatch(event -> event.commit().equals(large) == part);
      assertThat(batch.next().lsn() <= large.lsn())
          .isEqualTo(batch.open() || positions.size() + batch.events().size() <= 1);
      batch.events().forEach(event -> positions.add(event.position()));
      inside = batch.open();
    }
    assertThat(positions).hasSize(20_003).isSorted().doesNotHaveDuplicates();
  }

  @Test
  void theSlotMovesOnlyWhenToldAndAlsoWhileItsTablesAreIdle() {
    f.start().sql("INSERT INTO t VALUES (1)");
    Captures.drain(f.capture);
    f.sql("CREATE TABLE busy AS SELECT generate_series(1, 1000)");
    String now = f.db.value("SELECT pg_current_wal_lsn()");
    Eventually.holds(
        () ->
            assertThat(f.capture.read().next().lsn()).isGreaterThanOrEqualTo(Position.parse(now)));
    f.db.awaitRows(f.sender("write_lsn >= '" + now + "'"), "t");
    String confirmed =
        "SELECT confirmed_flush_lsn FROM pg_replication_slots WHERE slot_name = '" + f.slot() + "'";
    assertThat(f.db.value(confirmed)).isEqualTo(Position.format(f.saved.position().lsn()));

    Position idle = f.capture.read().next();
    f.capture.confirm(idle);
    f.db.awaitRows(confirmed, Position.format(idle.lsn()));
  }

  @Test
  void theServerKeepsHearingFromAReaderThatIsHeldUp() {
    f.start().events();
    f.sql("INSERT INTO t SELECT generate_series(1, 1000)");
    for (int i = 0; i < 2; i++) {
      f.db.awaitRows(f.sender("reply_time > '" + f.db.value("SELECT now()") + "'"), "t");
    }
    assertThat(f.events()).hasSize(1000);
  }

  @Test
  @Tag("long")
  void aReaderMayBeHeldUpForLongerThanTheSendersTimeout() {
    f.start().events();
    f.sql("INSERT INTO t SELECT generate_series(1, 500000)");
    f.db.awaitRows(f.sender("reply_time > '" + f.db.value("SELECT now() + '20 s'") + "'"), "t");
    assertThat(f.events()).hasSize(500_000);
  }

  @Test
  @Tag("long")
  void aServerThatFallsSilentIsAnOutage() {
    f.start().events();
    String signal =
        "COPY (SELECT WHERE false) TO PROGRAM 'kill -%s " + f.db.value(f.sender("pid")) + "'";
    f.sql(signal.formatted("STOP"));
    try {
      SourceFixture.assertFault(f::events, Fault.Kind.OUTAGE, "has sent nothing");
    } finally {
      f.sql(signal.formatted("CONT"));
    }
  }

  @Test
  void closingEndsAReadInAnotherThread() {
    f.start().events();
    CompletableFuture<Void> reader =
        CompletableFuture.runAsync(() -> Stream.generate(f.capture::read).forEach(batch -> {}));
    f.capture.close();
    assertThat(reader)
        .failsWithin(Duration.ofMinutes(1))
        .withThrowableThat()
        .withCauseInstanceOf(Fault.class);
  }

  @Test
  void aSlotInUseOrALostConnectionIsAnOutage() {
    f.start().events();
    SourceFixture.assertFault(
        () -> f.settings().create(Captures.SOURCE).open(f.saved, false),
        Fault.Kind.OUTAGE,
        "is in use by process");

    f.sql(f.sender("pg_terminate_backend(pid)"));
    SourceFixture.assertFault(f::events, Fault.Kind.OUTAGE, "terminating connection");
  }

  @Test
  void aChunkAndTheStreamMeetExactlyWhileOthersWrite() throws Exception {
    AtomicBoolean writing = new AtomicBoolean(true);
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () ->
                Unchecked.run(
                    () -> {
                      try (Connection connection = f.db.connect()) {
                        for (int i = 0; writing.get(); i++) {
                          connection.createStatement().execute("INSERT INTO t VALUES (" + i + ")");
                        }
                      }
                    }));
    f.db.awaitRows("SELECT count(*) > 0 FROM t", "t");
    List<TableChunk> chunks = new ArrayList<>();
    TableReader reader = f.start().capture.reader();
    var request =
        new TableReader.Request(f.capture.tables().get(0), null, Long.MAX_VALUE, Set.of(), true);
    for (int i = 0; i < 20; i++) {
      reader.readAll(request, chunks::add);
    }
    writing.set(false);
    writer.get();

    List<Event> events = f.events();
    List<String> all = f.db.rows("SELECT 't ' || id FROM t ORDER BY id");
    for (TableChunk chunk : chunks) {
      List<String> rows = new ArrayList<>();
      chunk.rows().forEach(row -> rows.add("t " + row.text(0)));
      for (Event event : events) {
        if (chunk.snapshot().includes(event.commit().xid())) {
          assertThat(event.position()).isLessThan(chunk.position());
        } else {
          rows.add("t " + event.after().text(0));
        }
      }
      assertThat(rows).isEqualTo(all);
    }
  }

  @Test
  void aTableThatIsRewrittenUnderASnapshotDoesNotPassForEmpty() throws SQLException {
    f.sql("INSERT INTO t VALUES (1)").start();

    try (Connection migration = f.begin("TRUNCATE t; INSERT INTO t VALUES (2)")) {
      // The read takes its snapshot, and then waits for its lock.
      String commit =
          "DO $$ BEGIN WHILE NOT EXISTS (SELECT FROM pg_locks WHERE NOT granted AND relation = 't'::regclass) LOOP END LOOP; END $$; COMMIT";
      var committing =
          CompletableFuture.runAsync(
              () -> Unchecked.run(() -> migration.createStatement().execute(commit)));
      SourceFixture.assertFault(f::existing, Fault.Kind.OUTAGE, "public.t was rewritten");
      committing.join();
    }
    assertThat(f.existing()).containsExactly("t 2");
  }

  @Test
  void theTransactionThatHoldsUpANewSlotIsNamedAndNoTimeoutEndsTheWait() throws Exception {
    f.sql("ALTER DATABASE " + f.db.name() + " SET lock_timeout = '1s'");
    try (Connection open =
        f.begin("SET application_name = 'forgotten'; INSERT INTO t VALUES (1)")) {
      CompletableFuture<SourceFixture> starting = CompletableFuture.supplyAsync(f::start);
      Source source = new PostgresSource(f.settings(), Captures.SOURCE);
      Eventually.holds(() -> assertThat(source.slotBlockers().toString()).contains("forgotten"));
      f.db.awaitRows(
          "SELECT now() - query_start > '1.5 s' FROM pg_stat_activity WHERE datname = current_database() AND query LIKE 'CREATE_REPLICATION_SLOT%'",
          "t");
      open.commit();
      assertThat(starting.get().existing()).containsExactly("t 1");
    }
  }
}
