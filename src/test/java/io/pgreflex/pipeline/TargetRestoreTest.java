package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Postgres;
import io.pgreflex.testkit.Rig;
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
    rig = Rig.withItems().start(CONFIG);
    insert(1, 10);
    awaitEqual();
    rig.stop().target.sql(restore.formatted("items"));
    rig.start(CONFIG);
    awaitEqual();

    rig.target.sql(restore.formatted("q"));
    Eventually.holds(
        () -> {
          rig.source.sql("UPDATE items SET n = n + 1 WHERE id = 1");
          assertThat(rig.target.value("SELECT count(*) FROM q")).isEqualTo("10");
        });
    awaitEqual();
    Eventually.holds(() -> assertThat(rig.marked()).isEmpty());
  }

  @Test
  @Tag("long")
  void aTargetThatIsRestoredWhileNothingHappensIsNoticed() {
    rig = Rig.withItems(Postgres.shared(), server).start(CONFIG);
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
        Rig.withItems().start(Rig.SHOP + "reactions:\n" + Rig.recorder("calls", "sources: [shop]"));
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
          "DELETE FROM calls WHERE id = 2; UPDATE pgreflex.pgreflex_checkpoints SET position = copy.position FROM copy");
      insert(3, 3);
      rig.awaitUnready("down");
      rig.source.sql(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'pgreflex state'");
    }

    rig.awaitCalls("add|1|1", "add|2|2", "add|3|3");
    assertThat(rig.marked()).isEmpty();
  }
}
