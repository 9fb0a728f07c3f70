package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.api.ChangeHandler;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.DeadLetterAdmin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestHost;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The state goes back in time. */
class StateRestoreTest extends RestoreFixture {
  @Test
  void lettersThatARestoredStateBringsBackAreNotReplayedASecondTime() {
    String config =
        TestHost.SHOP
            + "reactions:\n"
            + TestHost.recorder("calls", "sources: [shop], retryAttempts: 0");
    rig = TestHost.withItems().start(config);
    rig.target.sql("INSERT INTO refused VALUES (1)");
    insert(1, 2);
    rig.awaitConfirmed();
    rig.source.sql("CREATE TABLE letters AS TABLE pgreflex.dead_letters");
    rig.target.sql("DELETE FROM refused");
    DeadLetterAdmin letters = new Admin(rig.config()).letters(List.of(), null, null);
    assertThat(letters.replay(false).toString()).contains("Replayed: 1");
    rig.stop()
        .source
        .sql(
            "INSERT INTO pgreflex.dead_letters OVERRIDING SYSTEM VALUE TABLE letters",
            "DELETE FROM pgreflex.marks WHERE scope = 'replays'");

    rig.start(config);
    assertThat(rig.marked()).containsExactly("calls");
    assertThat(letters.list(9))
        .extracting(DeadLetterAdmin.Summary::state)
        .containsExactly("overtaken");
  }

  @Test
  @Tag("long")
  void aStateThatGoesBackToBeforeAQuerysEditLeavesNoFollowerWrongInSilence() {
    rig = TestHost.withItems();
    try (TestDatabase state = server.newDatabase()) {
      String config =
          "state: {dsn: '"
              + state.dsn()
              + "'}\n"
              + CONFIG
              + TestHost.recorder("follower", "queries: [q]");
      String narrow = config.replace("RETURN", "WHERE i.id < 6 RETURN");
      insert(1, 8);
      rig.start(narrow).target.awaitRows("SELECT count(*) FROM q", "5");
      rig.stop();
      backup = server.backup();
      rig.start(config).target.awaitRows("SELECT count(*) FROM q", "8");
      rig.awaitConfirmed();
      rig.stop();
      server.restore(backup);

      rig.launch(narrow).awaitUnready("the state was restored");
      new Admin(rig.config()).resync("shop");
      rig.awaitReady().target.awaitRows("SELECT count(*) FROM q", "5");
      assertThat(rig.marked()).contains("follower");
      rig.stop();
    }
  }

  @Test
  @Tag("long")
  void theStateAndTheTargetGoBackTogether() {
    restoreTarget("state: {dsn: '${TARGET}'}\n" + CONFIG);

    resyncAfter("stopped", "the state was restored");
    assertThat(rig.marked()).containsExactly("calls");
  }

  @Test
  @Tag("long")
  void theStateAloneGoesBack() {
    rig = TestHost.withItems();
    try (TestDatabase state = server.newDatabase()) {
      rig.start(
          "state: {dsn: '"
              + state.dsn()
              + "'}\n"
              + CONFIG
              + TestHost.recorder("follower", "queries: [q]"));
      backup = server.backup();
      insert(1, 10);
      rig.awaitConfirmed();
      rig.source.sql("DELETE FROM items WHERE id = 1");

      server.restore(backup);

      resyncAfter("stopped", "the state was restored");
      assertThat(rig.marked()).containsExactly("calls", "follower");
      rig.stop();
    }
  }

  @Test
  void aStateThatIsTakenOutOfTheConfigLeavesNoReactionWithoutItsBacklogInSilence() {
    rig = TestHost.withItems().start("state: {dsn: '${TARGET}'}\n" + CONFIG + LOG);
    insert(1, 10);
    awaitEqual();
    rig.awaitConfirmed();
    rig.stop();

    rig.start(CONFIG + LOG);

    awaitEqual();
    Eventually.holds(() -> assertThat(rig.marked()).containsExactly("calls", "log"));
  }

  @Test
  void aFollowerThatHadNotAnsweredYetWhenTheStateWentBackIsMarked() throws InterruptedException {
    rig = TestHost.withItems();
    CountDownLatch called = new CountDownLatch(1);
    CountDownLatch answer = new CountDownLatch(1);
    ChangeHandler slow =
        change -> {
          called.countDown();
          answer.await();
        };
    try (TestDatabase state = server.newDatabase()) {
      rig.bean("slow", slow)
          .start(
              "state: {dsn: '%s'}\n".formatted(state.dsn())
                  + TestHost.SHOP
                  + KEPT_TABLES
                  + "- {kind: handler, id: slow, queries: [q], handler: slow}");
      backup = server.backup();
      rig.awaitConfirmed();
      insert(1, 1);
      called.await();

      server.restore(backup);
      rig.awaitUnready("the state was restored");
      answer.countDown();

      resyncAfter("stopped");
      assertThat(rig.marked()).containsExactly("slow");
      rig.stop();
    }
  }
}
