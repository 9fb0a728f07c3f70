package io.pgreflex.source.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.run.Host;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.TestBroker;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.TestWorkers;
import io.pgreflex.testkit.Unchecked;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The broker loses a group's offsets, or records, or the whole topic. */
class ForgetfulBrokerTest {
  private static final String GO_ON = "auto.offset.reset: earliest";

  private final TestBroker broker = TestBroker.shared();
  private final String topic = broker.newTopic();
  private final TopicPartition partition = new TopicPartition(topic, 0);
  private final TestDatabase database = TestPostgres.shared().newDatabase();
  private final TestWorkers workers = new TestWorkers();
  private String state = "state: {dsn: '" + database.dsn() + "'}\n";
  private long lsn;

  @AfterEach
  void stop() {
    workers.close();
    database.close();
  }

  @Test
  void expiredOffsetsRepeatNothingAndHideNothing() {
    readAndStop("a", "b");
    expireOffsets();
    send("c");
    Host host = start("");
    workers.awaitNotes("a", "b", "c");
    stopAt(host, 3);
    assertThat(missed()).isEmpty();

    send("lost", "kept");
    deleteRecordsBefore(4);
    expireOffsets();
    host = start("");
    TestWorkers.awaitUnready(host, "no longer has the records from offset 3", GO_ON);
    workers.stop(host);

    start(GO_ON);
    workers.awaitNotes("a", "b", "c", "kept");
    assertThat(missed()).singleElement().asString().contains("from offset 3");
  }

  @Test
  void aTopicThatIsMadeAnewIsNotTakenForTheOldOne() {
    readAndStop("old");
    send("lost");
    replaceTopic();
    send("new", "newer");
    Host host = start("");
    TestWorkers.awaitUnready(host, "was deleted and created again");
    workers.stop(host);
    assertThat(workers.notes()).containsExactly("old");

    moveGroupTo(0);
    start("");
    workers.awaitNotes("old", "new", "newer");
    assertThat(missed()).singleElement().asString().contains("created again");
  }

  @Test
  @Tag("long")
  void offsetsThatSomeoneMovedAreFollowedAndReported() {
    readAndStop("a");
    send("skipped", "b");
    moveGroupTo(2);
    Host host = start("");
    workers.awaitNotes("a", "b");
    assertThat(missed()).singleElement().asString().contains("from offset 1 to 2");
    stopAt(host, 3);

    moveGroupTo(2);
    start("");
    workers.awaitNotes("a", "b", "b");
    awaitStatus("come again");
  }

  @Test
  void withoutStateAGroupWithNoOffsetsStopsAtATopicThatHasLostItsBeginning() {
    state = "";
    readAndStop("a");
    send("lost", "kept");
    deleteRecordsBefore(2);
    expireOffsets();

    Host host = start("");
    TestWorkers.awaitUnready(
        host, "no longer has the records from offset 0", "has no state", GO_ON);
    assertThat(workers.notes()).containsExactly("a");
  }

  @Test
  @Tag("long")
  void withoutStateARunningWorkerNoticesATopicThatIsMadeAnew() {
    state = "";
    send("old");
    Host host = start("");
    workers.awaitNotes("old");
    replaceTopic();
    send("new", "newer");
    TestWorkers.awaitUnready(host, "was deleted and created again");
  }

  @Test
  @Tag("long")
  void aBrokerThatGoesBackToABackupStopsTheSource() throws Exception {
    try (TestBroker own = new TestBroker();
        workers) {
      own.createTopic(topic, 1, Map.of());
      send(own, "a");
      Host host = workers.start(config(own, ""));
      Eventually.holds(() -> assertThat(own.committed(topic)).isEqualTo(1));
      workers.stop(host);
      Runnable restore = own.backup();

      send(own, "b", "c");
      host = workers.start(config(own, ""));
      Eventually.holds(() -> assertThat(own.committed(topic)).isEqualTo(3));
      workers.stop(host);
      restore.run();

      TestWorkers.awaitUnready(workers.start(config(own, "")), "gone back from offset 3 to 1");
    }
  }

  private void readAndStop(String... notes) {
    send(notes);
    stopAt(start(""), notes.length);
  }

  private void stopAt(Host host, long offset) {
    Eventually.holds(() -> assertThat(broker.committed(topic)).isEqualTo(offset));
    workers.stop(host);
  }

  private Host start(String properties) {
    return workers.start(config(broker, properties));
  }

  private String config(TestBroker from, String properties) {
    return state
        + """
        sources: [{kind: kafka, id: in, bootstrapServers: '%s', topics: [%s], groupId: %2$s,
          properties: {fetch.max.wait.ms: 20, %s}}]
        reactions: [{kind: handler, id: it, sources: [in], handler: it}]
        """
            .formatted(from.address(), topic, properties);
  }

  private void send(String... notes) {
    send(broker, notes);
  }

  private void send(TestBroker to, String... notes) {
    String keys = "kind: kafka, bootstrapServers: '%s', topic: %s, typed: true";
    Event[] events = Stream.of(notes).map(this::item).toArray(Event[]::new);
    Unchecked.run(() -> Samples.write(keys.formatted(to.address(), topic), events));
  }

  private Event item(String note) {
    Commit commit = new Commit("shop", 1, lsn += 8, Samples.COMMIT.micros());
    return new Event(commit, 0, Samples.ITEMS, Operation.INSERT, null, Tuple.of("1", note), 0);
  }

  /** The broker does the same to a group that has been empty for offsets.retention.minutes. */
  private void expireOffsets() {
    broker.admin(admin -> admin.deleteConsumerGroups(List.of(topic)).all());
  }

  private void moveGroupTo(long offset) {
    var offsets = Map.of(partition, new OffsetAndMetadata(offset));
    broker.admin(admin -> admin.alterConsumerGroupOffsets(topic, offsets).all());
  }

  private void deleteRecordsBefore(long offset) {
    var records = Map.of(partition, RecordsToDelete.beforeOffset(offset));
    broker.admin(admin -> admin.deleteRecords(records).all());
  }

  private void replaceTopic() {
    broker.admin(admin -> admin.deleteTopics(List.of(topic)).all());
    Eventually.holds(() -> broker.createTopic(topic, 1, Map.of()));
  }

  private List<String> missed() {
    return new Admin(workers.config())
        .status().stream()
            .map(row -> row.missedChanges())
            .filter(Objects::nonNull)
            .map(Object::toString)
            .toList();
  }

  private void awaitStatus(String text) {
    Eventually.holds(
        () -> assertThat(new Admin(workers.config()).status().toString()).contains(text));
  }
}
