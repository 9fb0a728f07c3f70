package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.DeadLetterAdmin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TcpProxy;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class DeadLettersTest {
  private static final String CONFIG =
      TestHost.SHOP
          + "reactions:\n"
          + TestHost.recorder("sync", "sources: [shop], retryAttempts: 0");

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void laterEventsOfAParkedKeyWaitAcrossARestartAndFollowItsReplay() {
    parkKeyOne();
    rig.start(CONFIG);
    rig.source.sql("UPDATE items SET id = 5 WHERE id = 1", "DELETE FROM items WHERE id = 5");
    awaitStates("failed", "waiting", "waiting", "waiting");

    assertThat(all().replay(false).complete()).isFalse();
    awaitStates("failed", "waiting", "waiting", "waiting");

    rig.target.sql("DELETE FROM refused");
    assertThat(first().replay(false).complete()).isTrue();
    rig.awaitCalls("add|2|2", "add|1|13", "set|1|14", "set|5|14", "del|5|NULL");
    awaitStates();
  }

  @Test
  void discardingALetterFreesThoseBehindIt() {
    parkKeyOne();
    assertThat(all().discard()).isEqualTo(1);
    rig.awaitCalls("add|2|2", "set|1|14");
  }

  @Test
  void aReplayWhoseCommitReplyIsLostIsNotRepeated() {
    parkKeyOne();
    try (TcpProxy proxy = new TcpProxy(TestPostgres.shared())) {
      rig.start(CONFIG.replace("${TARGET}", proxy.dsn(rig.target)));
      rig.target.sql("DELETE FROM refused");
      proxy.loseNextCommitReply();
      assertThat(all().replay(false).complete()).isTrue();
      assertThat(proxy.isWaitingForCommit()).isFalse();
      rig.awaitCalls("add|2|2", "add|1|13", "set|1|14");
    }
  }

  @Test
  void aPassedOverEventWhoseKeyHasMovedOnIsReplayedOnlyByForce() {
    rig.start(CONFIG.replace("'add', {{param after.id}}", "'add', {{param after.typo}}"));
    rig.source.sql(
        "INSERT INTO items VALUES (1, 1), (2, 2)", "UPDATE items SET n = 3 WHERE id = 1");
    rig.awaitCalls("set|1|3");
    awaitStates("overtaken", "passed over");

    rig.start(CONFIG);
    assertThat(all().replay(false).report()).anyMatch(line -> line.contains("--force"));
    rig.awaitCalls("set|1|3", "add|2|2");
    assertThat(all().replay(true).complete()).isTrue();
    rig.awaitCalls("set|1|3", "add|2|2", "add|1|1");
  }

  @Test
  void aTruncateOvertakesTheLettersOfItsTable() {
    parkKeyOne();
    rig.start(CONFIG.replace("deleted:", "truncated: \"CALL record('all', 0, 0)\", deleted:"));
    rig.source.sql("TRUNCATE items", "INSERT INTO items VALUES (1, 1)");
    rig.awaitCalls("add|2|2", "all|0|0", "add|1|1");
    awaitStates("overtaken", "overtaken");
  }

  @Test
  void aRevokedGrantIsAnOutageAndMakesNoLetters() {
    String role = "app_" + rig.target.name();
    rig.target.sql(
        "CREATE ROLE %s LOGIN PASSWORD 'secret'; GRANT ALL ON calls, refused, calls_seq_seq TO %1$s"
            .formatted(role),
        "CREATE SCHEMA pgreflex AUTHORIZATION " + role);
    rig.start(
        CONFIG.replace("dsn: '${TARGET}'", "dsn: '${TARGET}', password: secret, user: " + role));
    rig.target.sql("REVOKE ALL ON calls FROM " + role);
    rig.source.sql("INSERT INTO items SELECT i, i FROM generate_series(1, 5000) i");
    rig.awaitUnready("permission denied");
    rig.target.sql("GRANT ALL ON calls TO " + role);
    rig.target.awaitRows("SELECT count(*), count(DISTINCT id) FROM calls", "5000|5000");
    awaitStates();
  }

  @Test
  void aFloodOfFailuresIsAnOutageThatHealsWithNoFurtherEvent() {
    AtomicBoolean broken = new AtomicBoolean(true);
    List<Integer> handled = new CopyOnWriteArrayList<>();
    ChangeHandler handler =
        change -> {
          if (broken.get()) {
            throw new IllegalStateException("no \0 route to é😀");
          }
          handled.add(change.row().getInt("id"));
        };
    rig.bean("flaky", handler)
        .start(
            TestHost.SHOP
                + "reactions: [{kind: handler, id: h, sources: [shop], handler: flaky, retryAttempts: 0}]");
    rig.source.sql("INSERT INTO items SELECT i FROM generate_series(1, 27) i");
    rig.awaitUnready("Every event fails");
    Eventually.holds(() -> assertThat(all().list(100)).hasSize(27));
    assertThat(all().list(1).get(0).reason()).contains("no \0 route to é😀");
    broken.set(false);
    rig.awaitReady();
    Eventually.holds(
        () -> assertThat(handled).isEqualTo(IntStream.rangeClosed(1, 27).boxed().toList()));

    broken.set(true);
    rig.source.sql("INSERT INTO items SELECT i FROM generate_series(28, 3000) i");
    rig.awaitUnready("Every event fails");

    broken.set(false);
    Eventually.holds(() -> assertThat(handled).hasSize(3000).doesNotHaveDuplicates());
    awaitStates();
  }

  @Test
  void aReactionsOwnErrorHandlerOverridesTheTopLevelOneAndNeitherLoops() {
    rig.target.sql(
        "INSERT INTO refused VALUES (13); CREATE TABLE told (who text, reaction text, error text, id int CHECK (id <> 2))");
    String teller =
        """
        - {kind: storedproc-postgres, id: %s, dsn: '${TARGET}', retryAttempts: 0, defaultTemplate: {added:
           "INSERT INTO told VALUES ('%1$s', {{param after.reaction}}, {{param after.error}}, {{param after.row.id}})"}}
        """;
    rig.start(
        "errorHandler: top\n"
            + CONFIG
            + TestHost.recorder("other", "sources: [shop], retryAttempts: 0, errorHandler: own")
            + teller.formatted("top")
            + teller.formatted("own"));
    rig.source.sql("INSERT INTO items VALUES (1, 13), (2, 13), (3, 13)");
    rig.target.awaitRows(
        "SELECT who, reaction, id FROM told WHERE error LIKE 'refusing 13%' ORDER BY 1, 3",
        "own|other|1", "own|other|3", "top|sync|1", "top|sync|3");
    assertThat(all().list(100)).hasSize(6);
  }

  @Test
  void aRowThatAQueryCannotEvaluateIsALetterAndReturnsWhenItCan() {
    rig.start(
        TestHost.SHOP
            + "queries: [{id: q, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.id, 10 / i.n AS n'}]\n"
            + "reactions:\n"
            + TestHost.recorder("sync", "queries: [q]"));
    rig.source.sql(
        "INSERT INTO items VALUES (1, 0), (2, 2)", "UPDATE items SET n = 1 WHERE id = 1");
    rig.awaitCalls("add|2|5", "add|1|10");
    assertThat(all().list(9)).singleElement().matches(letter -> letter.reaction().equals("q"));
  }

  private void parkKeyOne() {
    rig.target.sql("INSERT INTO refused VALUES (13)");
    rig.start(CONFIG);
    rig.source.sql(
        "INSERT INTO items VALUES (1, 13)",
        "UPDATE items SET n = 14",
        "INSERT INTO items VALUES (2, 2)");
    rig.awaitCalls("add|2|2");
    awaitStates("failed", "waiting");
  }

  private void awaitStates(String... states) {
    Eventually.holds(
        () ->
            assertThat(all().list(100))
                .extracting(DeadLetterAdmin.Summary::state)
                .containsExactly(states));
  }

  private DeadLetterAdmin all() {
    return new Admin(rig.config()).letters(List.of(), null, null);
  }

  private DeadLetterAdmin first() {
    return new Admin(rig.config()).letters(List.of(all().list(1).get(0).id()), null, null);
  }
}
