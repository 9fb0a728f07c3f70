package io.pgreflex.source.kafka;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Operation;
import io.pgreflex.api.Outage;
import io.pgreflex.api.Row;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.DeadLetterAdmin;
import io.pgreflex.host.run.Host;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.TestWorkers;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KafkaSourceTest {
  private static final String HANDLER =
      "{kind: handler, id: it, sources: [in], handler: it, retryAttempts: 0}";

  private final TestBroker broker = TestBroker.shared();
  private final String topic = "t" + UUID.randomUUID();
  private final TestWorkers workers = new TestWorkers();
  private long lsn;

  @AfterEach
  void stop() {
    workers.close();
  }

  @Test
  void aHandlerGetsTheVeryEventsThatItGetsInOneProcess() {
    partitions(1);
    List<String> direct = new CopyOnWriteArrayList<>();
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql(
          "CREATE TYPE pair AS (label text, day date)",
          """
          ALTER TABLE items ADD a numeric, ADD b float8, ADD c json, ADD d jsonb, ADD e int[], ADD f pair,
            ADD g timestamptz, ADD h bytea, ADD i bool, ADD j interval, ALTER note SET STORAGE EXTERNAL""");
      rig.bean("it", (ChangeHandler) change -> direct.add(describe(change)))
          .start(
              TestHost.SHOP
                  + """
                  queries: [{id: q, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN sum(i.n) AS total'}]
                  reactions:
                  - {kind: handler, id: it, sources: [shop], queries: [q], handler: it}
                  - {id: out, sources: [shop], queries: [q], %s, format: cloudevents}
                  """
                      .formatted(writer()));
      workers.start(worker("", HANDLER));
      rig.source.sql(
          """
          INSERT INTO items VALUES (1, 1, repeat('é"', 9000), 1.500, '-0', E' {"a":\\n1e2}', 'null', '[0:1]={1,NULL}',
            '("a ""b""\\"",)', '0044-03-15 BC', '\\x00ff', true, '1 mon -2 days')""",
          "INSERT INTO items (id, a, d) VALUES (2, 'NaN', (repeat('[', 1500) || repeat(']', 1500))::jsonb)",
          "UPDATE items SET n = 5 WHERE id = 1",
          "UPDATE items SET id = 3 WHERE id = 1",
          "ALTER TABLE items REPLICA IDENTITY FULL; DELETE FROM items WHERE id = 3",
          "TRUNCATE items");

      Eventually.holds(
          () ->
              assertThat(direct)
                  .anyMatch(each -> each.contains("TRUNCATE"))
                  .anyMatch(each -> each.contains("total=5")));
      Eventually.holds(
          () -> assertThat(workers.handled()).map(KafkaSourceTest::describe).isEqualTo(direct));
    }
  }

  @Test
  void aParkedEventHoldsItsKeyInAnotherHostUntilItIsReplayed() throws Exception {
    partitions(2);
    try (TestDatabase state = TestPostgres.shared().newDatabase();
        workers) {
      String config = state(state) + worker("", HANDLER);
      workers.refuse("bad");
      Host first = workers.start(config);
      send(item(1, "bad"), item(2, "other"));
      awaitCommitted(2);
      workers.stop(first);
      workers.start(config);
      send(item(1, "later"), item(2, "flows"));
      awaitCommitted(4);

      assertThat(workers.notes()).containsExactly("other", "flows");
      DeadLetterAdmin letters = new Admin(workers.config()).letters(List.of(), null, null);
      assertThat(letters.list(9))
          .map(DeadLetterAdmin.Summary::state)
          .containsExactly("failed", "waiting");
      Eventually.holds(
          () ->
              assertThat(new Admin(workers.config()).status())
                  .map(row -> row.id() + " " + row.state() + " " + row.deadLetters())
                  .containsExactly("in running null", "it running 2"));

      workers.refuse("nothing");
      letters.replay(false);
      workers.awaitNotes("other", "flows", "bad", "later");
    }
  }

  @Test
  void withoutAStateDatabaseAFailingEventIsNeverPassed() throws Exception {
    partitions(1);
    workers.refuse("bad");
    send(item(1, "before"), item(2, "bad"), item(3, "after"));
    Host host = workers.start(worker("", HANDLER));

    TestWorkers.awaitUnready(host, "refusing bad", "the config has no state");
    workers.stop(host);
    assertThat(workers.notes()).containsExactly("before");
    assertThat(broker.committed(topic)).isEqualTo(1);

    workers.refuse("nothing");
    workers.start(worker("", HANDLER));
    workers.awaitNotes("before", "bad", "after");
  }

  @Test
  void anOutageLongerThanThePollIntervalKeepsThePartitionsAndRepeatsNothing() throws Exception {
    partitions(1);
    AtomicInteger tries = new AtomicInteger();
    workers.behave(
        change -> {
          // The pauses between six tries add up to three seconds.
          if (TestWorkers.note(change).equals("b") && tries.incrementAndGet() < 6) {
            throw new Outage("not now");
          }
        });
    send(item(1, "a"), item(2, "b"), item(3, "c"));
    workers.start(
        worker("properties: {max.poll.interval.ms: 2500, heartbeat.interval.ms: 200}", HANDLER));

    awaitCommitted(3);
    assertThat(workers.notes()).containsExactly("a", "b", "c");
  }

  @Test
  void hostsThatComeAndGoNeitherRepeatNorReorder() throws Exception {
    partitions(4);
    Semaphore allowed = new Semaphore(50);
    workers.behave(
        change -> {
          var unused = allowed.tryAcquire(20, TimeUnit.MILLISECONDS);
        });
    send(IntStream.range(0, 1000).mapToObj(n -> item(n % 20, "" + n)).toArray(Event[]::new));
    String config =
        worker(
            "properties: {heartbeat.interval.ms: 100}", HANDLER.replace("}", ", concurrency: 2}"));

    Host first = workers.start(config);
    Eventually.holds(() -> assertThat(workers.notes()).hasSizeGreaterThan(50));
    workers.start(config);
    Eventually.holds(() -> assertThat(broker.members(topic)).isEqualTo(2));
    workers.stop(first);
    allowed.release(1000);

    awaitCommitted(1000);
    List<Integer> handled = workers.notes().stream().map(Integer::valueOf).toList();
    assertThat(handled).hasSize(1000).doesNotHaveDuplicates();
    handled.stream()
        .collect(Collectors.groupingBy(n -> n % 20))
        .values()
        .forEach(ofKey -> assertThat(ofKey).isSorted());
  }

  @Test
  void aTruncateComesOnceAndBetweenTheRowsOfAllPartitions() throws Exception {
    partitions(4);
    List<Event> events = new ArrayList<>();
    List<String> expected = new ArrayList<>();
    for (String note : List.of("old", "middle", "new")) {
      IntStream.range(0, 20).forEach(id -> events.add(item(id, note)));
      events.add(new Event(commit(), 0, Samples.ITEMS, Operation.TRUNCATE, null, null, 0));
      expected.addAll(Collections.nCopies(20, note));
      expected.add("TRUNCATE");
    }
    String config = worker("properties: {heartbeat.interval.ms: 100}", HANDLER);
    workers.start(config);
    workers.start(config);
    Eventually.holds(() -> assertThat(broker.members(topic)).isEqualTo(2));

    send(events.toArray(Event[]::new));

    workers.awaitNotes(expected.toArray(String[]::new));
  }

  @Test
  void aChangedKeyComesAfterItsOldKeysPastAndBeforeItsFuture() throws Exception {
    partitions(4);
    List<Event> events = new ArrayList<>();
    IntStream.range(0, 20).forEach(id -> events.add(item(id, id + " a")));
    IntStream.range(0, 20).forEach(id -> events.add(move(id, id + 100, id + " b")));
    IntStream.range(0, 20).forEach(id -> events.add(move(id + 100, id + 200, id + " c")));
    send(events.toArray(Event[]::new));
    send(IntStream.range(0, 20).mapToObj(id -> item(id + 100, id + " d")).toArray(Event[]::new));
    assertThat(broker.values(topic)).as("three barriers").filteredOn(Objects::isNull).hasSize(12);

    workers.start(worker("properties: {fetch.max.wait.ms: 10}", HANDLER));

    Eventually.holds(() -> assertThat(workers.notes()).hasSize(80));
    workers.notes().stream()
        .collect(Collectors.groupingBy(note -> note.substring(0, note.indexOf(' '))))
        .values()
        .forEach(ofRow -> assertThat(ofRow).isSorted());
  }

  @Test
  void aProcedureGetsEveryEventThoughPositionsGoBackwards() throws Exception {
    partitions(1);
    Event early = item(1, "10");
    send(item(2, "20"), early, item(3, "13"), item(4, "40"));
    try (TestHost rig = TestHost.withItems();
        workers) {
      rig.target.sql("INSERT INTO refused VALUES (13)");
      String reactions =
          """
          {kind: storedproc-postgres, id: it, sources: [in], dsn: '%1$s', retryAttempts: 0, errorHandler: ops,
           defaultTemplate: {added: "CALL record('add', {{param after.id}}, {{param after.note}})"}},
          {kind: storedproc-postgres, id: ops, dsn: '%1$s', defaultTemplate: {added: "CALL record('told', 0, 0)"}}"""
              .formatted(rig.target.dsn());
      workers.start(state(rig.source) + worker("", reactions));

      rig.target.awaitRows(
          "SELECT op, id FROM calls ORDER BY op, seq", "add|2", "add|1", "add|4", "told|0");
      assertThat(rig.target.value("SELECT to_regclass('pgreflex.pgreflex_checkpoints')"))
          .isEqualTo("NULL");
    }
  }

  @Test
  void aTombstoneIsPassedAndAForeignRecordIsParkedOrElseWaits() throws Exception {
    partitions(1);
    broker.send(topic, 0, null);
    broker.send(topic, 0, "hello");
    send(item(1, "ours"));
    Host stateless = workers.start(worker("", HANDLER));
    TestWorkers.awaitUnready(
        stateless, "offset 1 of " + topic + "-0", "not an event of pgreflex", "skipUnreadable");
    workers.stop(stateless);
    assertThat(workers.notes()).isEmpty();

    try (TestDatabase state = TestPostgres.shared().newDatabase();
        workers) {
      workers.start(state(state) + worker("", HANDLER));
      workers.awaitNotes("ours");
      assertThat(new Admin(workers.config()).letters(List.of(1L), null, null).show().get(0).after())
          .contains("hello");
    }
  }

  @Test
  void anUntypedTopicNamesTheKeyToSetAndIsSkippedOnlyOnRequest() throws Exception {
    partitions(1);
    Samples.write(writer().replace("true", "false"), item(1, "untyped"));
    send(item(2, "typed"));
    Host host = workers.start(worker("", HANDLER));
    TestWorkers.awaitUnready(host, "typed: true");
    workers.stop(host);

    workers.start(worker("skipUnreadable: true", HANDLER));
    workers.awaitNotes("typed");
  }

  @Test
  void recordsThatRetentionDeletedUnreadAreNotHidden() throws Exception {
    partitions(1);
    send(item(1, "read"));
    Host host = workers.start(worker("", HANDLER));
    awaitCommitted(1);
    workers.stop(host);
    send(item(2, "deleted"), item(3, "kept"));
    broker.admin(
        admin ->
            admin
                .deleteRecords(
                    Map.of(new TopicPartition(topic, 0), RecordsToDelete.beforeOffset(2)))
                .all());

    host = workers.start(worker("", HANDLER));
    TestWorkers.awaitUnready(host, "no longer has the records", "auto.offset.reset");
    workers.stop(host);
    workers.start(worker("properties: {auto.offset.reset: earliest}", HANDLER));
    workers.awaitNotes("read", "kept");
  }

  @Test
  void aMissingTopicIsNamedAndAwaited() throws Exception {
    TestWorkers.awaitUnready(
        workers.start(worker("", HANDLER)), "The topic " + topic + " does not exist");
    partitions(1);
    send(item(1, "first"));
    workers.awaitNotes("first");
  }

  @Test
  void bothEndsLogInAndAWrongPasswordEndsTheHostWithoutBeingShown() throws Exception {
    partitions(1);
    String open = "bootstrapServers: '" + broker.address() + "'";
    Samples.write(writer().replace(open, broker.login("right")), item(1, "secret"));

    Host refused = workers.start(worker("", HANDLER).replace(open, broker.login("wrong-one")));
    Eventually.holds(() -> assertThat(refused.failure()).isDone());
    assertThat(refused.failure().join().getMessage())
        .contains("Authentication failed")
        .doesNotContain("wrong-one");

    workers.start(worker("", HANDLER).replace(open, broker.login("right")));
    workers.awaitNotes("secret");
  }

  @Test
  @Tag("long")
  void aCallThatOutlastsARebalanceIsInterruptedAndRepeated() throws Exception {
    partitions(2);
    AtomicInteger calls = new AtomicInteger();
    workers.behave(
        change -> {
          if (calls.incrementAndGet() == 1) {
            new CountDownLatch(1).await();
          }
        });
    send(item(1, "a"), item(1, "b"));
    String config =
        worker(
            "properties: {max.poll.interval.ms: 4000, heartbeat.interval.ms: 200}",
            HANDLER.replace("}", ", timeoutMs: 600000}"));
    workers.start(config);
    Eventually.holds(() -> assertThat(calls).hasValue(1));

    workers.start(config);

    workers.awaitNotes("a", "b");
  }

  @Test
  @Tag("long")
  void aBrokerThatIsDownShowsAndIsWaitedOut() throws Exception {
    try (TestBroker own = new TestBroker();
        workers) {
      own.createTopic(topic, 1, Map.of());
      Host host = workers.start(worker("", HANDLER).replace(broker.address(), own.address()));
      TestWorkers.awaitReady(host);
      own.close();
      TestWorkers.awaitUnready(host, "does not answer");
      own.start();
      Samples.write(writer().replace(broker.address(), own.address()), item(1, "after"));
      workers.awaitNotes("after");
      TestWorkers.awaitReady(host);
    }
  }

  @Test
  @Tag("long")
  void aGroupWithoutACoordinatorShows() {
    try (TestBroker own = new TestBroker(0, Map.of("offsets.topic.replication.factor", "3"));
        workers) {
      own.createTopic(topic, 1, Map.of());
      Host host = workers.start(worker("", HANDLER).replace(broker.address(), own.address()));
      TestWorkers.awaitUnready(host, "no broker coordinates the consumer group");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          properties: {enable.auto.commit: true} | {kind: log, id: it, sources: [in]}                     | enable.auto.commit cannot be set
          properties: {max.poll.records: many}   | {kind: log, id: it, sources: [in]}                     | max.poll.records
          dsn: postgres://h/d                    | {kind: log, id: it, sources: [in]}                     | dsn
          skipUnreadable: false                  | {kind: postgres-table, id: it, sources: [in]}          | Run it where the tables are read
          skipUnreadable: false                  | {kind: log, id: it, queries: [q]}                      | Run the query where the tables are read
          """)
  void whatCannotWorkIsRefused(String keys, String reaction, String message) {
    String query =
        "queries: [{id: q, sources: [{sourceId: in}], query: 'MATCH (i:items) RETURN i.id'}]";
    String config = worker(keys, reaction) + (reaction.contains("[q]") ? query : "");
    assertThatThrownBy(() -> TestWorkers.load(config, "")).hasMessageContaining(message);
  }

  private void partitions(int count) {
    broker.createTopic(topic, count, Map.of());
  }

  private String writer() {
    return "kind: kafka, bootstrapServers: '%s', topic: %s, typed: true"
        .formatted(broker.address(), topic);
  }

  private String worker(String keys, String reactions) {
    return """
        sources: [{kind: kafka, id: in, bootstrapServers: '%s', topics: [%s], groupId: %2$s, %s}]
        reactions: [%s]
        """
        .formatted(broker.address(), topic, keys, reactions);
  }

  private static String state(TestDatabase database) {
    return "state: {dsn: '" + database.dsn() + "'}\n";
  }

  private Commit commit() {
    return new Commit("shop", 1, lsn += 8, Samples.COMMIT.micros());
  }

  private Event item(int id, String note) {
    return new Event(
        commit(), 0, Samples.ITEMS, Operation.INSERT, null, Tuple.of("" + id, note), 0);
  }

  private Event move(int from, int to, String note) {
    Tuple before = Tuple.of("" + from, null).only(Samples.ITEMS.key());
    return new Event(
        commit(), 0, Samples.ITEMS, Operation.UPDATE, before, Tuple.of("" + to, note), 0);
  }

  private void send(Event... events) throws Rejection {
    Samples.write(writer(), events);
  }

  private void awaitCommitted(long records) {
    Eventually.holds(() -> assertThat(broker.committed(topic)).isEqualTo(records));
  }

  private static String describe(Change change) {
    String head =
        List.of(
                change.id(),
                change.operation(),
                change.schema(),
                change.table(),
                change.commitTime())
            .toString();
    return change.operation() == Operation.TRUNCATE
        ? head
        : head
            + describe(change.row())
            + change.oldRow().map(KafkaSourceTest::describe)
            + change.changedColumns();
  }

  private static String describe(Row row) {
    return row.columns().stream()
        .map(
            name ->
                name
                    + (row.isSent(name)
                        ? "=" + Optional.ofNullable(row.getString(name)).orElse("<NULL>")
                        : " not sent"))
        .collect(joining(", "));
  }
}
