package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.DeadLetterAdmin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Whose fault a failure is, and what many of them cost the events behind them. */
class BadEventsTest {
  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"retryAttempts: 0", "atLeastOnce: true"})
  void aValueThatIsRefusedUnderACodeOfTheSetUpIsParked(String keys) {
    String role = "app_" + rig.target.name();
    rig.target.sql(
        """
        CREATE ROLE %1$s LOGIN PASSWORD 'secret'; CREATE SCHEMA pgreflex AUTHORIZATION %1$s;
        GRANT ALL ON calls, calls_seq_seq TO %1$s; ALTER TABLE calls ENABLE ROW LEVEL SECURITY;
        CREATE POLICY small ON calls USING (true) WITH CHECK (n < 10);
        CREATE PROCEDURE search(id int, n int, words text) LANGUAGE plpgsql AS $$ BEGIN
          IF n = 3 THEN RAISE insufficient_privilege; END IF;
          PERFORM to_tsquery(words);
          INSERT INTO calls VALUES (DEFAULT, 'add', id, n); END $$"""
            .formatted(role));
    rig.start(
        calling(
            "CALL search({{param after.id}}, {{param after.n}}, {{param after.note}})",
            keys + ", password: secret, user: " + role));

    rig.source.sql(
        "INSERT INTO items VALUES (1, 1, 'two words')",
        "INSERT INTO items VALUES (2, 99, 'word')",
        "INSERT INTO items VALUES (3, 3, 'word')");
    Eventually.holds(
        () ->
            assertThat(letters().list(9))
                .extracting(DeadLetterAdmin.Summary::reason)
                .satisfiesExactly(
                    reason -> assertThat(reason).contains("tsquery"),
                    reason -> assertThat(reason).contains("row-level security"),
                    reason -> assertThat(reason).contains("insufficient_privilege")));
    rig.source.sql("INSERT INTO items VALUES (4, 4, 'word')");
    rig.awaitCalls("add|4|4");
  }

  @Test
  void aMissingTableIsAnOutageUntilAnotherEventShowsThatTheRowNamedIt() {
    rig.target.sql(
        """
        CREATE PROCEDURE route(id int, place text) LANGUAGE plpgsql AS $$ BEGIN
          EXECUTE format('INSERT INTO %I (op, id) VALUES (''add'', $1)', place) USING id; END $$""");
    rig.start(calling("CALL route({{param after.id}}, {{param after.note}})", "retryAttempts: 1"));

    rig.source.sql(
        "INSERT INTO items VALUES (1, 1, 'nowhere')",
        "INSERT INTO items VALUES (2, 2, 'gone')",
        "UPDATE items SET n = 5 WHERE id = 2");
    rig.awaitUnready("does not exist");
    assertThat(letters().count()).isZero();

    rig.source.sql("INSERT INTO items VALUES (3, 3, 'calls'), (4, 4, 'calls')");
    rig.awaitCalls("add|3|NULL", "add|4|NULL");
    assertThat(letters().list(9))
        .extracting(DeadLetterAdmin.Summary::state)
        .containsExactly("failed", "failed", "waiting");
    rig.awaitReady();
  }

  @Test
  void aRowThatFailsUnderTheCodeOfAnOutageIsParkedOnceAnotherPasses() {
    rig.target.sql(
        """
        CREATE PROCEDURE picky(id int) LANGUAGE plpgsql AS $$ BEGIN
          IF id = 1 THEN PERFORM pg_read_file('missing'); END IF;
          IF id = 2 THEN RAISE serialization_failure; END IF;
          INSERT INTO calls VALUES (DEFAULT, 'add', id, 0); END $$""");
    rig.start(calling("CALL picky({{param after.id}})", "retryAttempts: 0"));
    rig.source.sql("INSERT INTO items VALUES (1)", "INSERT INTO items VALUES (2), (3)");
    rig.awaitCalls("add|3|0");
    assertThat(letters().count()).isEqualTo(2);
  }

  @Test
  void aRetryWaitsOutsideAnyTransactionAndStillCommitsItsOwnAsOne() {
    rig.target.sql("INSERT INTO refused VALUES (13)");
    rig.start(
        TestHost.SHOP
            + "reactions:\n"
            + TestHost.recorder("sync", "sources: [shop], retryAttempts: 100"));
    rig.source.sql(
        "INSERT INTO items VALUES (1, 1)", "INSERT INTO items VALUES (2, 2), (3, 13), (4, 4)");
    Eventually.holds(
        () ->
            assertThat(
                    rig.host()
                        .monitor()
                        .metrics("reaction", "sync")
                        .orElseThrow()
                        .traffic()
                        .retries())
                .isGreaterThan(1));

    // It could not be had while the reaction's transaction was open.
    rig.target.sql("SET lock_timeout = '20s'; LOCK calls; DELETE FROM refused");

    rig.awaitCalls("add|1|1", "add|2|2", "add|3|13", "add|4|4");
    assertThat(rig.target.value("SELECT count(DISTINCT xid) FROM calls WHERE id > 1"))
        .isEqualTo("1");
    assertThat(letters().count()).isZero();
  }

  @Test
  @Tag("long")
  void goodRowsArriveBehindAndAmongManyBadOnes() {
    goodRowsArriveBehindAndAmong(1000);
  }

  @Test
  @Tag("long")
  void alsoAmongTenThousand() {
    goodRowsArriveBehindAndAmong(10_000);
  }

  /** Nine tenths of the bad rows come first, and the rest take turns with as many good ones. */
  private void goodRowsArriveBehindAndAmong(int bad) {
    int good = bad / 10;
    List<Integer> handled = new CopyOnWriteArrayList<>();
    ChangeHandler handler =
        change -> {
          if (change.row().getInt("n") == 13) {
            throw new IllegalArgumentException("unlucky");
          }
          handled.add(change.row().getInt("id"));
        };
    rig.target.sql("INSERT INTO refused VALUES (13)");
    rig.bean("picky", handler)
        .start(
            TestHost.SHOP
                + "reactions:\n"
                + TestHost.recorder("sync", "sources: [shop]")
                + "- {kind: handler, id: h, sources: [shop], handler: picky}");

    rig.source.sql(
        "INSERT INTO items SELECT i, 13 FROM generate_series(1, %d) i".formatted(bad - good),
        "DO $$ BEGIN FOR i IN %d..%d LOOP INSERT INTO items VALUES (i, 13 * (i %% 2)); COMMIT; END LOOP; END $$"
            .formatted(bad - good + 1, bad + good));

    Eventually.holds(
        Duration.ofMinutes(3),
        () ->
            assertThat(rig.target.rows("SELECT count(*), count(DISTINCT id) FROM calls"))
                .containsExactly(good + "|" + good));
    Eventually.holds(() -> assertThat(handled).hasSize(good).isSorted());
    assertThat(letters().count()).isEqualTo(2L * bad);
    rig.awaitReady();
  }

  @Test
  void anEventWhoseRetriesWereSkippedIsReplayedUnasked() {
    rig.target.sql(
        """
        CREATE SEQUENCE tries;
        CREATE PROCEDURE flaky(id int) LANGUAGE plpgsql AS $$ BEGIN
          IF id <= 10 OR nextval('tries') = 1 THEN RAISE 'not now'; END IF;
          INSERT INTO calls (op, id) VALUES ('add', id); END $$""");
    rig.start(calling("CALL flaky({{param after.id}})", "retryAttempts: 1"));
    rig.source.sql("INSERT INTO items SELECT generate_series(1, 11)");
    rig.awaitCalls("add|11|NULL");
    Eventually.holds(() -> assertThat(letters().count()).isEqualTo(10));
  }

  @Test
  void aReplayCountsTheLettersThatWaitedToo() {
    rig.target.sql("INSERT INTO refused VALUES (13), (14)");
    rig.start(
        TestHost.SHOP
            + "reactions:\n"
            + TestHost.recorder("sync", "sources: [shop], retryAttempts: 0"));
    rig.source.sql(
        "INSERT INTO items VALUES (1, 13), (2, 14)",
        "UPDATE items SET n = 0 WHERE id = 2",
        "DO $$ BEGIN FOR i IN 101..5100 LOOP UPDATE items SET n = i WHERE id = 1; END LOOP; END $$");
    Eventually.holds(() -> assertThat(letters().count()).isEqualTo(5003));

    rig.target.sql("DELETE FROM refused WHERE n = 13");
    assertThat(letters().replay(false))
        .isEqualTo(
            new DeadLetterAdmin.Outcome(
                List.of("Replayed: 5001. Failed again, or waiting behind one that fails: 2."),
                false));
    rig.target.sql("DELETE FROM refused");
    assertThat(letters().replay(false))
        .isEqualTo(
            new DeadLetterAdmin.Outcome(
                List.of("Replayed: 2. Failed again, or waiting behind one that fails: 0."), true));
  }

  @Test
  void anErrorHandlersOutageShowsInItsStatus() {
    rig.target.sql("INSERT INTO refused VALUES (13)");
    rig.start(
        TestHost.SHOP
            + "reactions:\n"
            + TestHost.recorder("sync", "sources: [shop], retryAttempts: 0, errorHandler: pager")
            + "- {kind: storedproc-postgres, id: pager, dsn: '${TARGET}', defaultTemplate: {added: 'INSERT INTO pages VALUES ({{param after.error}})'}}");
    rig.source.sql("INSERT INTO items VALUES (1, 13)");

    rig.awaitUnready("Reaction pager is down", "pages");
    assertThat(rig.host().monitor().metrics("reaction", "pager").orElseThrow().state())
        .isEqualTo("down");
    Eventually.holds(
        () ->
            assertThat(new Admin(rig.config()).status())
                .anyMatch(row -> row.id().equals("pager") && row.state().equals("down")));

    rig.target.sql("CREATE TABLE pages (error text)").awaitRows("SELECT count(*) FROM pages", "1");
    rig.awaitReady();
  }

  @Test
  void aPipelineThreadThatDiesFailsLiveness() {
    rig.start(
        TestHost.SHOP.replace("shop", "doomed")
            + "reactions: [{kind: log, id: log, sources: [doomed]}]");
    assertThat(rig.host().isAlive()).isTrue();

    Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("pgreflex doomed"))
        .forEach(Thread::interrupt);

    Eventually.holds(() -> assertThat(rig.host().isAlive()).isFalse());
    rig.awaitUnready("Its thread has ended");
  }

  private static String calling(String added, String keys) {
    return TestHost.SHOP
        + "reactions:\n- {kind: storedproc-postgres, id: sync, sources: [shop], dsn: '${TARGET}', "
        + keys
        + ", defaultTemplate: {added: \""
        + added
        + "\"}}";
  }

  private DeadLetterAdmin letters() {
    return new Admin(rig.config()).letters(List.of(), null, null);
  }
}
