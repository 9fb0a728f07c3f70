package io.pgreflex.host.run;

import static io.pgreflex.testkit.TestHost.SHOP;
import static io.pgreflex.testkit.TestHost.recorder;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.admin.StatusRow;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class OrphansTest {
  private static final String QUERY =
      "queries: [{id: big, sources: [{sourceId: shop}],"
          + " query: 'MATCH (i:items) WHERE i.n > 0 RETURN i.id AS id, i.n AS n'}]\n";
  private static final String SLOTS =
      "SELECT count(*) FROM pg_replication_slots WHERE database = current_database() AND NOT temporary";

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void anOrphanIsShownUntilItIsForgottenWhileTheHostRuns() {
    rig.start(SHOP + QUERY + "reactions:\n" + recorder("rec", "sources: [shop]"));
    rig.source.sql("INSERT INTO items VALUES (1, 1)");
    rig.awaitCalls("add|1|1");
    assertThatThrownBy(() -> admin().forget("rec", null, Confirmation.GIVEN))
        .hasMessageContaining("rec is in the config");
    Admin next = new Admin(rig.load(SHOP));
    assertThat(findings(next)).contains("reaction rec: A start would orphan it.");
    assertThatThrownBy(() -> next.forget("rec", null, Confirmation.GIVEN))
        .hasMessageContaining("still has rec");

    rig.start(SHOP).source.sql("INSERT INTO items VALUES (2, 2), (3, 3)");
    rig.awaitConfirmed();
    assertThat(admin().status())
        .filteredOn(row -> row.state().equals("orphaned"))
        .extracting(row -> row.kind() + " " + row.id() + " " + row.backlogEvents())
        .containsExactly("query big null", "reaction rec 2");
    assertThat(findings(admin())).contains("reaction rec: It is orphaned.");
    Eventually.holds(() -> assertThat(monitored()).containsExactly("big", "rec"));
    List<String> losses = new ArrayList<>();
    assertThat(admin().forget("rec", null, Confirmation.withheld(losses::addAll))).isFalse();
    assertThat(losses.toString()).contains("2 events in its backlog", rig.target.name());

    assertThat(admin().forget("rec", null, Confirmation.GIVEN)).isTrue();
    assertThat(admin().forget("big", null, Confirmation.GIVEN)).isTrue();
    assertThat(
            rig.source.rows(
                "SELECT FROM pgreflex.reactions UNION ALL SELECT FROM pgreflex.backlog"
                    + " UNION ALL SELECT FROM pgreflex.query_chunks"))
        .isEmpty();
    assertThat(rig.target.rows("SELECT FROM pgreflex.pgreflex_checkpoints")).isEmpty();
    Eventually.holds(() -> assertThat(monitored()).isEmpty());
    rig.awaitReady();
  }

  @Test
  void pastItsLimitAnOrphanHasMissedChangesAndAKeptTableIsFilledOnItsReturn() {
    String config =
        SHOP
            + "reactions:\n"
            + recorder("rec", "sources: [shop], backlogLimitMb: 1")
            + "- {kind: postgres-table, id: copy, sources: [shop], dsn: '${TARGET}', backlogLimitMb: 1}\n";
    rig.start(config)
        .start(SHOP)
        .source
        .sql(
            "INSERT INTO items VALUES (0, 0)",
            "INSERT INTO items SELECT g, g, repeat('x', 1900) FROM generate_series(1, 1500) g");
    rig.awaitConfirmed();
    assertThat(rig.host().unready()).isEmpty();
    assertThat(missed()).containsExactly("copy", "rec");

    rig.start(config).source.sql("INSERT INTO items VALUES (-1, -1)");
    rig.awaitCalls("add|0|0", "add|-1|-1");
    rig.target.awaitRows("SELECT count(*) FROM pg_tables WHERE tablename = 'items'", "1");
    rig.target.awaitRows("SELECT count(*) FROM items", "1502");
    assertThat(missed()).containsExactly("rec");
  }

  @Test
  @Tag("long")
  void anOrphanGetsTheDifferenceOfAnEditedQueryAndOneThatFollowsAgainHasMissedChanges() {
    String reaction = "reactions:\n" + recorder("rec", "queries: [big]");
    String edited = QUERY.replace("> 0", "> 1");
    rig.source.sql("INSERT INTO items VALUES (1, 1)");
    rig.start(SHOP + QUERY + reaction).awaitCalls("add|1|1");
    rig.start(SHOP + edited).source.sql("INSERT INTO items VALUES (2, 2)");
    rig.start(SHOP + edited + reaction).awaitCalls("add|1|1", "del|1|NULL", "add|2|2");

    rig.start(SHOP + edited + reaction.replace("queries: [big]", "sources: [shop]"));
    assertThat(missed()).isEmpty();
    rig.start(SHOP + edited + reaction).source.sql("INSERT INTO items VALUES (3, 3)");
    rig.awaitCalls("add|1|1", "del|1|NULL", "add|2|2", "add|3|3");
    assertThat(missed()).containsExactly("rec");
  }

  @Test
  void aSourceWhoseStateIsInItsOwnDatabaseIsShownWithItsWalAndForgottenWithItsSlot() {
    rig.target.sql("CREATE TABLE counts (id int PRIMARY KEY)");
    String stock = ", {kind: postgres, id: stock, dsn: '${TARGET}', tables: [counts]}]\n";
    rig.start(SHOP.replace("]\n", stock)).start(SHOP);

    assertThat(admin().status())
        .filteredOn(row -> row.id().equals("stock"))
        .singleElement()
        .satisfies(row -> assertThat(row.state()).isEqualTo("orphaned"))
        .satisfies(row -> assertThat(row.retainedWalBytes()).isPositive());
    assertThat(findings(admin())).contains("source stock: It is orphaned.", "MB of WAL");

    assertThat(admin().forget("stock", null, Confirmation.GIVEN)).isTrue();
    assertThat(rig.target.value(SLOTS)).isEqualTo("0");
    assertThat(rig.target.rows("SELECT FROM pg_publication UNION ALL SELECT FROM pg_event_trigger"))
        .isEmpty();
    assertThat(admin().orphans()).isEmpty();
  }

  @Test
  void aDeletedDefinitionGoesAndThoseThatStopWithEverySourceAreShown() {
    rig.source.sql("CREATE TABLE samples (id int PRIMARY KEY)");
    Map<String, Object> log = Map.of("kind", "log", "sources", List.of("shop"));
    rig.start(SHOP);
    admin()
        .create(
            List.of(
                new Definition(DefinitionCategory.REACTION, "first", log),
                new Definition(DefinitionCategory.REACTION, "second", log)));
    rig.awaitReady();
    admin().delete(DefinitionCategory.REACTION, "first", false);
    assertThat(rig.source.rows("SELECT id FROM pgreflex.reactions")).containsExactly("second");

    rig.start(SHOP.replace("shop", "lab").replace("items", "samples"));
    assertThat(admin().status())
        .anyMatch(row -> row.detail().matches(".*\\(second\\) has stopped.*`id: shop`.*"));
    assertThat(admin().forget("shop", null, Confirmation.GIVEN)).isTrue();
    assertThat(rig.stop().source.rows("SELECT id FROM pgreflex.definitions")).isEmpty();

    rig.target.sql("CREATE TABLE items (id int PRIMARY KEY)");
    Admin elsewhere = new Admin(rig.load(SHOP.replace("SOURCE", "TARGET")));
    Eventually.holds(
        () -> assertThat(findings(elsewhere)).contains("of the database " + rig.source.name()));
  }

  @Test
  void aReactionOfASharedSourceKeepsItsPlaceThroughARenameAndMissesChangesAsAnOrphan() {
    String config =
        """
        state: {dsn: '${TARGET}'}
        sources: [{kind: cloudevents, id: door, token: 0123456789abcdefgh}]
        reactions:
        - {kind: log, id: first, sources: [door]}
        """;
    rig.start(config + "- {kind: log, id: second, sources: [door]}");
    rig.start(config.replace("door", "gate").replace("id: gate", "id: gate, renamedFrom: door"));
    assertThat(admin().orphans())
        .extracting(Orphan::id, Orphan::source)
        .containsExactly(tuple("second", "gate"));
    assertThat(missed()).containsExactly("second");
    assertThat(admin().forget("second", null, Confirmation.GIVEN)).isTrue();
    assertThat(rig.target.rows("SELECT source, id FROM pgreflex.reactions"))
        .containsExactly("gate|first");
  }

  @Test
  @Tag("long")
  void aKeptTableThatReturnsLeavesAloneWhatAnotherHasSinceWrittenThere() {
    String config =
        SHOP
            + QUERY
            + "reactions: [{kind: postgres-table, id: %s, dsn: '${TARGET}', table: kept, %s}]";
    rig.source.sql("INSERT INTO items VALUES (1, 1), (0, 0)");
    rig.start(config.formatted("first", "queries: [big]")).awaitConfirmed();
    rig.start(SHOP + QUERY).target.sql("DROP TABLE kept");
    rig.start(config.formatted("second", "sources: [shop]")).awaitConfirmed();

    rig.launch(config.formatted("first", "queries: [big]"))
        .source
        .sql("DELETE FROM items WHERE id = 1");
    rig.awaitUnready("is kept by another reaction: second");
    assertThat(rig.target.value("SELECT count(*) FROM kept")).isEqualTo("2");
  }

  @Test
  @Tag("long")
  void teardownRemovesTheOrphansToo() {
    rig.target.sql("CREATE TABLE counts (id int PRIMARY KEY)");
    String stock = ", {kind: postgres, id: stock, dsn: '${TARGET}', tables: [counts]}]\n";
    rig.start(SHOP.replace("]\n", stock) + "reactions:\n" + recorder("rec", "sources: [shop]"));
    rig.start(SHOP).stop();
    Eventually.holds(
        () -> assertThat(new Admin(rig.config()).teardown(null, Confirmation.GIVEN)).isTrue());
    assertThat(rig.target.value(SLOTS)).isEqualTo("0");
    assertThat(rig.target.rows("SELECT FROM pgreflex.pgreflex_checkpoints")).isEmpty();
  }

  @Test
  @Tag("long")
  void aReactionThatMovesIsOrphanedOnItsFirstSourceAndADeletedMergeTakesItsSlots() {
    rig.source.sql("CREATE TABLE samples (id int PRIMARY KEY, n int)");
    String lab = ", {kind: postgres, id: lab, dsn: '${SOURCE}', tables: [samples]}]\n";
    String config = SHOP.replace("]\n", lab) + "reactions:\n" + recorder("rec", "sources: [%s]");
    rig.start(config.formatted("shop")).start(config.formatted("lab"));
    rig.source.sql("INSERT INTO items VALUES (1, 1)");
    assertThat(admin().orphans())
        .extracting(Orphan::id, Orphan::source)
        .containsExactly(tuple("rec", "shop"));
    rig.start(config.formatted("shop")).awaitCalls("add|1|1");
    assertThat(admin().forget("rec", null, Confirmation.GIVEN)).isTrue();
    assertThat(rig.source.rows("SELECT source FROM pgreflex.reactions")).containsExactly("shop");

    Map<String, Object> both =
        Map.of("sources", List.of("shop", "lab"), "query", "MATCH (i:items) RETURN i.id AS id");
    admin().create(List.of(new Definition(DefinitionCategory.QUERY, "both", both)));
    assertThat(rig.awaitReady().source.value(SLOTS)).isEqualTo("4");
    admin().delete(DefinitionCategory.QUERY, "both", false);
    assertThat(rig.source.value(SLOTS)).isEqualTo("2");
    assertThat(admin().orphans()).isEmpty();
  }

  private Admin admin() {
    return new Admin(rig.host());
  }

  private List<String> monitored() {
    return rig.host().monitor().allMetrics().stream()
        .filter(reading -> reading.state().equals("orphaned"))
        .map(reading -> reading.id())
        .toList();
  }

  private List<String> missed() {
    return admin().status().stream()
        .filter(row -> row.missedChanges() != null)
        .map(StatusRow::id)
        .toList();
  }

  private static String findings(Admin admin) {
    return admin.doctor().stream().map(d -> d.subject() + ": " + d.problem()).toList().toString();
  }
}
