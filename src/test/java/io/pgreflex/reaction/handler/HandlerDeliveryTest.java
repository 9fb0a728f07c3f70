package io.pgreflex.reaction.handler;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.Change;
import io.pgreflex.api.ChangeHandler;
import io.pgreflex.api.Handler;
import io.pgreflex.api.Outage;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Handlers behind the whole host, on a real server. */
class HandlerDeliveryTest {
  // Some 20 MB of events, against a queue of 8 MB.
  private static final int LARGE = 60_000;
  private static final String INSERT_LARGE =
      "INSERT INTO items SELECT i, 0, repeat('x', 200) FROM generate_series(1, " + LARGE + ") i";
  private static final String LETTERS =
      "SELECT state, reason FROM pgreflex.dead_letters ORDER BY id";

  private final TestHost rig = TestHost.on(TestPostgres.shared());
  private final TestDatabase database =
      rig.source.sql("CREATE TABLE items (id int PRIMARY KEY, version int, note text)");
  private final List<Object> seen = new CopyOnWriteArrayList<>();

  @AfterEach
  void stop() {
    rig.close();
  }

  @Test
  void eachCommitIsOneCallAndARollbackIsNone() {
    start(
        "",
        transaction -> seen.add(transaction.stream().map(Change::operation).toList().toString()));
    database.sql(
        "INSERT INTO items VALUES (1), (2); UPDATE items SET version = 1 WHERE id = 1",
        "BEGIN; INSERT INTO items VALUES (3); ROLLBACK",
        "DELETE FROM items WHERE id = 2",
        "TRUNCATE items");
    awaitSeen("[INSERT, INSERT, UPDATE]", "[DELETE]", "[TRUNCATE]");
  }

  @Test
  void concurrentCallsKeepTheOrderOfEachKey() {
    Map<Integer, List<Integer>> versions = new ConcurrentHashMap<>();
    CountDownLatch allAtOnce = new CountDownLatch(4);
    start(
        "concurrency: 4",
        transaction -> {
          allAtOnce.countDown();
          allAtOnce.await();
          for (Change change : transaction) {
            versions
                .computeIfAbsent(change.row().getInt("id"), id -> new CopyOnWriteArrayList<>())
                .add(change.row().getInt("version"));
          }
        });
    database.sql("INSERT INTO items SELECT i, 0 FROM generate_series(1, 100) i");
    database.sql(
        Collections.nCopies(19, "UPDATE items SET version = version + 1").toArray(String[]::new));
    List<Integer> inOrder = IntStream.range(0, 20).boxed().toList();
    Eventually.holds(() -> assertThat(versions.values()).hasSize(100).containsOnly(inOrder));
  }

  @Test
  void aTransactionLargerThanTheInboxIsOneCallAndComesWholeAfterAFailure() {
    AtomicBoolean failed = new AtomicBoolean();
    start(
        "",
        transaction -> {
          int count = 0;
          for (Change change : transaction) {
            assertThat(change.row().getInt("id")).isEqualTo(++count);
            if (count == LARGE / 2 && !failed.getAndSet(true)) {
              throw new IOException("once");
            }
          }
          seen.add(count);
        });
    database.sql(INSERT_LARGE);
    awaitSeen(LARGE);
    assertThat(database.rows(LETTERS)).isEmpty();
  }

  @Test
  void oneBadChangeInALargeTransactionIsTheOnlyDeadLetter() {
    Set<Integer> done = ConcurrentHashMap.newKeySet();
    start(
        "retryAttempts: 0",
        transaction -> {
          List<Integer> ids =
              transaction.stream().map(change -> change.row().getInt("id")).toList();
          if (ids.contains(LARGE / 2)) {
            throw new IOException("bad");
          }
          done.addAll(ids);
        });
    database.sql(INSERT_LARGE);
    Eventually.holds(() -> assertThat(done.size()).isEqualTo(LARGE - 1));
    database.awaitRows(LETTERS, "FAILED|java.io.IOException: bad");
  }

  @Test
  void aCallThatHangsBecomesADeadLetterAndOtherKeysFlow() {
    Semaphore never = new Semaphore(0);
    ChangeHandler handler =
        change -> {
          if (change.row().getInt("id") == 2) {
            never.acquireUninterruptibly();
          }
          seen.add(change.row().getInt("id"));
        };
    start("timeoutMs: 500, retryAttempts: 0", handler);
    database.sql("INSERT INTO items VALUES (1), (2), (3)");
    awaitSeen(1, 3);
    Eventually.holds(
        () -> assertThat(database.rows(LETTERS)).singleElement().asString().contains("500 ms"));
    never.release();
  }

  @Test
  void anOutageIsWaitedOutWithTheSameEventIdAndNoDeadLetter() {
    ChangeHandler handler =
        change -> {
          seen.add(change.id());
          if (seen.size() < 3) {
            throw new Outage("the mail server is down");
          }
        };
    start("retryAttempts: 0", handler);
    database.sql("INSERT INTO items VALUES (1)");
    Eventually.holds(() -> assertThat(seen).hasSize(3).containsOnly(seen.get(0)));
    assertThat(database.rows(LETTERS)).isEmpty();
  }

  private void start(String keys, Handler handler) {
    String reaction = "{kind: handler, id: test, sources: [shop], handler: it, " + keys + "}";
    rig.bean("it", handler).start(TestHost.SHOP + "reactions: [" + reaction + "]");
  }

  private void awaitSeen(Object... expected) {
    Eventually.holds(() -> assertThat(seen).containsExactly(expected));
  }
}
