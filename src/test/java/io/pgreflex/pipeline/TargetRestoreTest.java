package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A target goes back in time. */
class TargetRestoreTest extends RestoreFixture {
  @Test
  void keptTablesThatAreRestoredWithoutTheirCheckpointAreFilledAgain() {
    String restore =
        """
        CREATE TABLE dump (LIKE %1$s INCLUDING ALL); INSERT INTO dump SELECT * FROM %1$s WHERE id < 5;
        DROP TABLE %1$s; ALTER TABLE dump RENAME TO %1$s""";
    rig = TestHost.withItems().start(CONFIG);
    insert(1, 10);
    awaitEqual();
    rig.stop().target.sql(restore.formatted("items"));
    rig.start(CONFIG);
    awaitEqual();

    rig.target.sql(restore.formatted("q"));
    awaitWhileWriting(() -> assertThat(rig.target.value("SELECT count(*) FROM q")).isEqualTo("10"));
    awaitEqual();
    Eventually.holds(() -> assertThat(rig.marked()).isEmpty());
  }

  @Test
  void aKeptTableIsFilledOnlyOnceItsRestoreIsCompleteAlsoAfterOneOfTheWholeTarget() {
    rig = TestHost.withItems().start(CONFIG);
    insert(1, 10);
    awaitEqual();
    rig.target.sql(
        """
    CREATE TABLE pgreflex.dump (LIKE pgreflex.pgreflex_checkpoints INCLUDING ALL);
    LOCK pgreflex.pgreflex_checkpoints; INSERT INTO pgreflex.dump TABLE pgreflex.pgreflex_checkpoints;
    DROP TABLE pgreflex.pgreflex_checkpoints; ALTER TABLE pgreflex.dump RENAME TO pgreflex_checkpoints""");
    awaitWhileWriting(
        () ->
            assertThat(
                    rig.target.value(
                        "SELECT count(*) FROM pgreflex.pgreflex_checkpoints WHERE starts_with(position, tableoid || ' ')"))
                .isEqualTo("2"));

    rig.target.sql(
        "CREATE TABLE dump (LIKE items); DROP TABLE items; ALTER TABLE dump RENAME TO items");
    awaitWhileWriting(
        () -> assertThat(rig.host().unready().toString()).contains("no unique index"));
    rig.target.sql(
        "INSERT INTO items VALUES (1, 1), (99, 99); ALTER TABLE items ADD PRIMARY KEY (id)");

    awaitEqual();
  }

  private void awaitWhileWriting(Runnable check) {
    Eventually.holds(
        () -> {
          rig.source.sql("UPDATE items SET n = n + 1 WHERE id = 1");
          check.run();
        });
  }

  @Test
  @Tag("long")
  void aTargetThatIsRestoredWhileNothingHappensIsNoticed() {
    rig = TestHost.withItems(TestPostgres.shared(), server).start(CONFIG);
    backup = server.backup();
    insert(1, 10);
    awaitEqual();
    rig.awaitConfirmed();
    server.restore(backup);
    rig.awaitUnready("Reaction calls is down", "lost changes");
    awaitEqual();
  }

  @Test
  void aRestoredTargetHasItsKeptTablesRefilledAndItsProcedureWaitsForAResync() {
    restoreTarget(CONFIG);

    awaitEqual();
    resyncAfter("Reaction calls is down", "lost changes");
    assertThat(rig.marked()).containsExactly("calls");
  }

  @Test
  void aTargetThatLosesWhatTheSourceStillHasGetsItAgain() throws Exception {
    rig =
        TestHost.withItems()
            .start(TestHost.SHOP + "reactions:\n" + TestHost.recorder("calls", "sources: [shop]"));
    insert(1, 1);
    rig.awaitCalls("add|1|1");
    rig.awaitConfirmed();
    rig.target.sql("CREATE TABLE copy AS TABLE pgreflex.pgreflex_checkpoints");
    try (var blocker = rig.source.connect()) {
      blocker.createStatement().execute("BEGIN; LOCK pgreflex.marks IN EXCLUSIVE MODE");
      insert(2, 2);
      rig.awaitCalls("add|1|1", "add|2|2");

      // Under its open connection, as with a pooler in front of a server that has failed over.
      rig.target.sql(
          "DELETE FROM calls WHERE id = 2; UPDATE pgreflex.pgreflex_checkpoints c SET position = copy.position FROM copy WHERE copy.scope = c.scope");
      insert(3, 3);
      rig.awaitUnready("down");
      rig.source.sql(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pgreflex state'");
    }

    rig.awaitCalls("add|1|1", "add|2|2", "add|3|3");
    assertThat(rig.marked()).isEmpty();
  }
}
