package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.admin.DeadLetterAdmin;
import io.pgreflex.host.monitor.EntryMetrics;
import io.pgreflex.store.StateStore;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class MissedChangesTest {
  private static final String CONFIG =
      TestHost.SHOP
          + """
          queries: [{id: q, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.id, i.n'}]
          reactions:
          - {kind: postgres-table, id: copy, dsn: '${TARGET}', sources: [shop]}
          - {kind: postgres-table, id: result, dsn: '${TARGET}', queries: [q]}
          """
          + TestHost.recorder("raw", "sources: [shop]");

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aReactionThatAResyncCannotRefillIsMarkedUntilThatIsAcknowledged() {
    rig.start(CONFIG).stop();
    rig.source.sql("INSERT INTO items VALUES (1, 1)");
    Eventually.holds(
        () ->
            rig.source.sql(
                "SELECT pg_drop_replication_slot(slot_name) FROM pg_replication_slots WHERE database = current_database()"));
    new Admin(rig.config()).resync("shop");

    rig.start(CONFIG).start(CONFIG);

    assertThat(rig.marked()).containsExactly("raw");
    Eventually.holds(() -> assertThat(raw().missedChanges()).isNotNull());
    assertThat(raw().missedChanges().cause()).contains("gap");
    assertThat(raw().health()).isEqualTo(EntryMetrics.Health.WARNING);

    new Admin(rig.config()).acknowledge("raw");

    assertThat(rig.marked()).isEmpty();
  }

  @Test
  void soIsOneThatGoesOnAcrossAGapInOneTable() {
    rig.start(CONFIG).stop();
    new Admin(rig.config()).resync("shop");
    rig.start(CONFIG).stop();
    assertThat(rig.marked()).isEmpty();

    rig.source.sql("DROP TABLE items; CREATE TABLE items (id int PRIMARY KEY, n int)");
    new Admin(rig.config()).resync("shop");
    rig.start(CONFIG);
    assertThat(rig.marked()).containsExactly("raw");
  }

  @Test
  void aKeptTableWhoseDeadLetterIsDiscardedIsMarked() {
    rig.target.sql(
        "CREATE TABLE items (id int PRIMARY KEY, n int CHECK (n > 0)); INSERT INTO refused VALUES (0)");
    rig.start(CONFIG).source.sql("INSERT INTO items VALUES (1, 0)");
    DeadLetterAdmin letters = new Admin(rig.config()).letters(List.of(), null, null);
    Eventually.holds(() -> assertThat(letters.count()).isEqualTo(2));
    assertThat(letters.discard()).isEqualTo(2);
    assertThat(rig.marked()).containsExactly("copy");
  }

  @Test
  void markedKeptTablesAreRefilledAtTheNextStart() {
    rig.start(CONFIG).source.sql("INSERT INTO items VALUES (1, 1)");
    rig.target.awaitRows("SELECT id FROM items UNION ALL SELECT id FROM q", "1", "1");
    rig.stop().target.sql("UPDATE items SET id = 9; DELETE FROM q");
    try (StateStore store = StateStore.open(rig.source.settings(), "shop")) {
      store.missedChanges().markAll("Its backlog was full.");
    }
    assertThat(rig.marked()).containsExactly("copy", "result", "raw");

    rig.start(CONFIG);

    rig.target.awaitRows("SELECT id FROM items UNION ALL SELECT id FROM q", "1", "1");
    assertThat(rig.marked()).containsExactly("raw");
  }

  /** PostgreSQL 18 skips such changes with a warning, where earlier versions fail. */
  @Test
  void changesThatAreOlderThanThePublicationAreAGapThatAResyncRepairs() {
    String slot = "old_" + rig.source.name();
    rig.source.sql(
        "SELECT pg_create_logical_replication_slot('" + slot + "', 'pgoutput')",
        "INSERT INTO items VALUES (1, 1)",
        "CREATE PUBLICATION theirs FOR TABLE items");
    rig.launch(
        CONFIG.replace("tables: [public.items]", "publicationName: theirs, slotName: " + slot));

    rig.awaitUnready("Source shop is stopped", "cannot be decoded", "theirs");
    new Admin(rig.config()).resync("shop");

    rig.awaitReady().source.sql("INSERT INTO items VALUES (2, 2)");
    rig.awaitCalls("add|2|2");
    rig.target.awaitRows("SELECT id FROM items ORDER BY 1", "1", "2");
    assertThat(rig.marked()).containsExactly("raw");
  }

  @Test
  void aTargetThatIsBehindMarksItsReactionUntilItIsWholeAndStartingAfreshDoesNotHideThat() {
    String config = TestHost.SHOP + "reactions:\n" + TestHost.recorder("raw", "sources: [shop]");
    rig.start(config).source.sql("INSERT INTO items VALUES (1, 1)");
    rig.awaitCalls("add|1|1");
    rig.stop().target.sql("ALTER SCHEMA pgreflex RENAME TO whole");
    rig.launch(config).awaitUnready("lost changes").stop();
    assertThat(rig.marked()).containsExactly("raw");

    rig.target.sql("DROP SCHEMA pgreflex CASCADE; ALTER SCHEMA whole RENAME TO pgreflex");
    rig.start(config).stop();
    assertThat(rig.marked()).isEmpty();

    rig.target.sql("DROP SCHEMA pgreflex CASCADE");
    rig.launch(config).awaitUnready("lost changes");
    new Admin(rig.config()).startAfresh("raw", Confirmation.GIVEN);
    rig.awaitReady();
    assertThat(rig.marked()).containsExactly("raw");
  }

  @Test
  void aStateThatWasLostAltogetherIsNoticedAtTheTarget() {
    rig.start(CONFIG).source.sql("INSERT INTO items VALUES (1, 1)");
    rig.awaitCalls("add|1|1");
    rig.stop().source.sql("DELETE FROM pgreflex.sources; UPDATE items SET id = 2");

    rig.start(CONFIG);

    rig.target.awaitRows("SELECT id FROM items UNION ALL SELECT id FROM q", "2", "2");
    assertThat(rig.marked()).containsExactly("raw");
  }

  private EntryMetrics raw() {
    return rig.host().monitor().metrics("reaction", "raw").orElseThrow();
  }
}
