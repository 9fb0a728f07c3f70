package io.pgreflex.host.definition;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.Confirmation;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Logged;
import io.pgreflex.testkit.TestHost;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.yaml.snakeyaml.Yaml;

class StoredDefinitionsTest {
  private static final String KEY = "secretKey: " + "k".repeat(32) + "\n";
  private static final String STATE = "state: {dsn: '${SOURCE}'}\n";

  private final TestHost rig = TestHost.withItems();

  static Definition define(DefinitionCategory category, String yaml) {
    return Definition.of(category, new Yaml().load(yaml));
  }

  @AfterEach
  void stop() {
    rig.close();
  }

  @Test
  void aTriggerSurvivesARestartAndLeavesForTheFileWithoutLoss() throws IOException {
    String empty = KEY + STATE;
    rig.start(empty);
    admin()
        .create(
            List.of(
                source("shop", "tables: [items], dsn: '%s'".formatted(rig.source.dsn())),
                report(),
                recorder("sync")));
    rig.awaitReady().source.sql("INSERT INTO items VALUES (1, 1)");
    rig.awaitCalls("add|1|1");

    rig.stop().source.sql("INSERT INTO items VALUES (2, 2)");
    rig.start(empty).awaitCalls("add|1|1", "add|2|2");

    String exported = admin().export();
    assertThat(exported)
        .contains("${REPORT_PASSWORD}")
        .doesNotContain("hunter2", "kkkk", "connection");
    rig.stop().source.sql("INSERT INTO items VALUES (3, 3)");
    rig.start(
        exported
            .replace("${PGREFLEX_SECRET_KEY}", "k".repeat(32))
            .replace("${REPORT_PASSWORD}", ""));
    rig.awaitCalls("add|1|1", "add|2|2", "add|3|3");
    assertThat(admin().entry(DefinitionCategory.REACTION, "sync").editable()).isFalse();
    assertThat(admin().delete(DefinitionCategory.REACTION, "sync", false).get(0))
        .contains("stored copy");
  }

  @Test
  @Tag("long")
  void aReactionWhoseSecretCannotBeReadKeepsItsEventsAndStopsNoOther() {
    String file = TestHost.SHOP + "reactions:\n" + TestHost.recorder("own", "sources: [shop]");
    rig.start(KEY + file);
    admin().create(List.of(report(), recorder("sync")));
    rig.awaitReady();
    assertThat(rig.source.rows("SELECT * FROM pgreflex.definitions").toString())
        .contains("report")
        .doesNotContain("hunter2");

    rig.launch(KEY.replace("kk", "jj") + file).awaitUnready("stored connection report is wrong");
    rig.source.sql("INSERT INTO items VALUES (1, 1)");
    rig.awaitCalls("add|1|1");
    rig.awaitConfirmed();
    assertThat(admin().entry(DefinitionCategory.CONNECTION, "report").problem())
        .contains("another secretKey");

    rig.start(KEY + file).awaitCalls("add|1|1", "add|1|1");
  }

  @Test
  void aSourceThatCannotStartEndsNothingAndRestartsNoOther() {
    rig.source.sql("CREATE TABLE notes (id int PRIMARY KEY)");
    rig.start(TestHost.SHOP);
    String epoch = "SELECT epoch FROM pgreflex.sources WHERE id = 'shop'";
    String before = rig.source.value(epoch);
    admin().create(List.of(source("notes", "tables: [notes], connection: shop")));
    rig.awaitReady();
    assertThat(rig.source.value(epoch)).isEqualTo(before);

    rig.stop().source.sql("DROP TABLE notes");
    rig.launch(TestHost.SHOP).awaitUnready("Source notes is", "notes");
    Eventually.holds(
        () ->
            assertThat(admin().monitor().metrics("source", "notes").orElseThrow().lastError())
                .isNotNull());
    Eventually.holds(() -> assertThat(rig.host().isConnected()).isTrue());
    assertThat(rig.host().failure()).isNotDone();
  }

  @Test
  void whatTheStandbyIsToldReachesTheActiveHostAndOutlivesIt() {
    rig.start(KEY + TestHost.SHOP);
    try (Host standby = Host.start(rig.config())) {
      new Admin(standby).create(List.of(report(), recorder("sync")));
      rig.source.awaitRows("SELECT id FROM pgreflex.reactions", "sync");
      rig.source.sql("INSERT INTO items VALUES (1, 1)");
      rig.awaitCalls("add|1|1");
      assertThat(admin().entries()).extracting(DefinitionView::id).contains("sync");

      rig.stop().source.sql("INSERT INTO items VALUES (2, 2)");
      rig.awaitCalls("add|1|1", "add|2|2");
    }
  }

  @Test
  void aChangeWithOneMistakeStoresNothing() {
    rig.start(KEY + TestHost.SHOP);
    String slot =
        rig.source.value(
            "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
    Map<Definition, String> mistakes =
        Map.of(
            source("a", "connection: shop, tables: [missing]"), "missing",
            source("a", "connection: shop, tables: [items], slotName: " + slot), "already reads",
            define(
                    DefinitionCategory.QUERY,
                    "{id: a, sources: [{sourceId: shop}], query: 'MATCH (i:items) RETURN i.nope'}"),
                "nope",
            define(
                    DefinitionCategory.REACTION,
                    "{id: a, kind: log, sources: [shop], defaultTemplate: {deleted: '{{before.n}}'}}"),
                "REPLICA IDENTITY",
            define(DefinitionCategory.REACTION, "{id: a, kind: log}"), "follows nothing");
    mistakes.forEach(
        (wrong, cause) ->
            assertThatThrownBy(() -> admin().create(List.of(report(), wrong)))
                .hasMessageContaining(cause));
    assertThat(rig.source.rows("SELECT id FROM pgreflex.definitions")).isEmpty();
  }

  @Test
  void aNewFirstSourceDoesNotPassForTheDeletionOfWhatIsStored() {
    rig.start(KEY + TestHost.SHOP);
    admin().create(List.of(report(), recorder("sync")));
    rig.awaitReady();

    rig.launch(KEY + TestHost.SHOP.replace("[{", "[" + notifier("first", "TARGET") + ", {"));
    rig.awaitUnready("Source shop is down", "(sync)");
    assertThat(rig.source.rows("SELECT id FROM pgreflex.reactions")).containsExactly("sync");
  }

  @Test
  void aStoredSourceIsNotLeftBehindWithTheFirstSource() {
    rig.start(TestHost.SHOP);
    admin().create(List.of(source("again", "tables: [items], connection: shop")));
    rig.awaitReady().stop();
    Eventually.holds(
        () ->
            assertThatThrownBy(
                    () -> Admin.requireStored(rig.config()).teardown("shop", Confirmation.GIVEN))
                .hasMessageContaining("(again)"));

    rig.launch(TestHost.SHOP.replace("[{", "[" + notifier("first", "TARGET") + ", {"));
    rig.awaitUnready("Source shop is down", "(again)", "looked for in another");
  }

  @Test
  void removingTheFirstSourceWarnsOfWhatItsDatabaseMayHold() {
    rig.start(TestHost.SHOP.replace("[{", "[" + notifier("first", "TARGET") + ", {"));
    try (Logged log = new Logged()) {
      rig.start(TestHost.SHOP).start(TestHost.SHOP);
      assertThat(log.text()).containsOnlyOnce("The first source, first, has left");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "id: named\n"})
  void theOrphanedFirstSourceNamesTheDefinitionsThatStoppedWithIt(String top) {
    rig.start(top + TestHost.SHOP.replace("[{", "[" + notifier("first", "TARGET") + ", {"));
    admin()
        .create(
            List.of(
                define(DefinitionCategory.REACTION, "{id: echo, kind: log, sources: [first]}")));
    rig.awaitReady().stop();
    Admin edited = new Admin(rig.load(top + TestHost.SHOP));
    Eventually.holds(
        () ->
            assertThat(edited.status())
                .anyMatch(
                    row -> row.detail().matches(".*\\(echo\\) has stopped.*listed first again.*")));
  }

  @Test
  void configsThatShareADatabaseKeepTheirDefinitionsApart() {
    rig.start(STATE + TestHost.SHOP);
    Definition again = source("again", "tables: [items], connection: shop");
    admin().create(List.of(again));
    HostConfig first = rig.awaitReady().config();

    try (Logged log = new Logged()) {
      rig.start(STATE + "sources: [" + notifier("other", "SOURCE") + "]");
      assertThat(log.text()).contains("(again) do not run here", "`id: shop`");
    }
    assertThat(admin().entries()).extracting(DefinitionView::id).containsExactly("other");
    assertThat(admin().doctor()).anyMatch(found -> found.problem().contains("(again)"));
    Definition clash =
        define(DefinitionCategory.REACTION, "{id: again, kind: log, sources: [other]}");
    assertThatThrownBy(() -> admin().create(List.of(clash))).hasMessageContaining("config shop");
    admin().create(List.of(new Definition(DefinitionCategory.REACTION, "own", clash.keys())));
    assertThat(EffectiveConfig.read(first).stored())
        .extracting(StoredDefinition::id)
        .containsExactly("again");
  }

  @Test
  void aFileThatGainsItsFirstSourceIsAskedWhoseTheDefinitionsAre() {
    rig.start(KEY + STATE);
    admin().create(List.of(report()));

    rig.launch(KEY + STATE + TestHost.SHOP);
    assertThat(refusal()).hasMessageContaining("`id: default`");
    rig.start("id: default\n" + KEY + STATE + TestHost.SHOP);
    assertThat(admin().entries()).extracting(DefinitionView::id).contains("report");
  }

  @Test
  void aCopyThatKeepsFailingIsReportedOnce() {
    try (Logged log = new Logged()) {
      rig.launch(
          TestHost.SHOP
              + "reactions: [{kind: postgres-table, id: copy, sources: [shop], dsn: '${SOURCE}'}]");
      Eventually.holds(
          () ->
              assertThat(
                      admin()
                          .monitor()
                          .metrics("reaction", "copy")
                          .orElseThrow()
                          .traffic()
                          .retries())
                  .isGreaterThan(1));
      assertThat(log.text()).containsOnlyOnce("copy is down");
    }
  }

  @Test
  void theStatusOfWorkersWithoutStateSaysWhyThereIsNone() {
    Path file =
        HostProcess.folderWith(
                "sources: [{kind: kafka, id: in, bootstrapServers: 'localhost:9092', topics: [a]}]")
            .resolve("pgreflex.yaml");
    HostConfig workers = HostConfig.load(file, Map.of(), name -> name);
    assertThatThrownBy(() -> new Admin(workers).status()).hasMessageContaining("Give it state");
  }

  @Test
  void teardownRemovesWhatWasStored() {
    rig.start(TestHost.SHOP);
    admin().create(List.of(source("again", "tables: [items], connection: shop")));
    rig.awaitReady().stop();
    Eventually.holds(() -> Admin.requireStored(rig.config()).teardown(null, Confirmation.GIVEN));
    assertThat(
            rig.source.rows(
                "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()"))
        .isEmpty();
    assertThat(rig.source.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'pgreflex'"))
        .isEmpty();
  }

  private Fault refusal() {
    Eventually.holds(() -> assertThat(rig.host().failure()).isDone());
    return rig.host().failure().join();
  }

  private static String notifier(String id, String database) {
    return "{kind: postgres-notify, id: %s, dsn: '${%s}', channels: [a]}".formatted(id, database);
  }

  private Admin admin() {
    return new Admin(rig.host());
  }

  private static Definition source(String id, String keys) {
    return define(DefinitionCategory.SOURCE, "{id: %s, kind: postgres, %s}".formatted(id, keys));
  }

  private Definition report() {
    return define(
        DefinitionCategory.CONNECTION,
        "{id: report, dsn: '%s', password: hunter2}".formatted(rig.target.dsn()));
  }

  private static Definition recorder(String id) {
    return define(
        DefinitionCategory.REACTION,
        "{id: %s, kind: storedproc-postgres, connection: report, sources: [shop], defaultTemplate: %s}"
            .formatted(id, TestHost.RECORD));
  }
}
