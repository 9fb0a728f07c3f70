package io.pgreflex.migration;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.Diagnosis;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Kept tables and queries equal SQL after a migration, with nobody running a command. */
class SourceMigrationTest extends MigrationFixture {
  private static final String ITEMS =
      "CREATE TABLE items (id int PRIMARY KEY, v int, note text); INSERT INTO items SELECT i, i FROM generate_series(1, 20) i";
  private static final String VERSIONS =
      "SELECT string_agg(xmin::text, ' ' ORDER BY id) FROM items";

  @ParameterizedTest
  @CsvSource({"SUPERUSER, true", "OWNER, false"})
  void allMigrationsAreFollowed(Role role, boolean stopped) {
    migrate(role, List.of(Migration.values()), stopped);
  }

  @ParameterizedTest
  @MethodSource("eachAlone")
  @Tag("long")
  void eachIsNoticedAloneOnAnIdleTable(Migration migration, Role role) {
    migrate(role, List.of(migration), false);
  }

  static Stream<Arguments> eachAlone() {
    return Stream.of(Migration.values())
        .flatMap(each -> Stream.of(Role.values()).map(role -> Arguments.of(each, role)));
  }

  @Test
  void aRenameAndAConstantDefaultWriteNoRowAndADroppedColumnKeepsItsValues() {
    atSource(ITEMS);
    rig.start(tracking("items") + "reactions:\n" + COPY);
    awaitMirrored("items");
    String before = rig.target.value(VERSIONS + " WHERE id > 1");
    String reads = rig.source.value("SELECT number FROM pgreflex.backfills");

    atSource(
        "ALTER TABLE items RENAME v TO w",
        "ALTER TABLE items ADD x text DEFAULT 'it''s'",
        "UPDATE items SET w = 0 WHERE id = 1");

    awaitMirrored("items");
    assertThat(rig.target.value(VERSIONS + " WHERE id > 1")).isEqualTo(before);
    assertThat(rig.source.rows("SELECT number, state FROM pgreflex.backfills"))
        .containsExactly(reads + "|DONE");

    atSource("ALTER TABLE items DROP w", "INSERT INTO items VALUES (21)");
    rig.target.awaitRows(
        "SELECT id, dropped_w FROM items WHERE id >= 20 ORDER BY 1", "20|20", "21|NULL");
  }

  @Test
  void aRewriteThatChangesNothingDeliversNothing() {
    atSource(Migration.DETACH.setup().replace(Migration.DETACH.table(), "items"));
    rig.start(
        tracking("items") + "reactions:\n" + COPY + "- {kind: log, id: log, sources: [shop]}");
    awaitMirrored("items");
    String before = rig.target.value(VERSIONS);

    atSource("VACUUM FULL items");

    rig.source.awaitRows("SELECT number, state FROM pgreflex.backfills", "1|DONE");
    assertThat(rig.target.value(VERSIONS)).isEqualTo(before);
    assertThat(rig.marked()).isEmpty();
  }

  @Test
  void aFollowerThatHoldsNoRowsIsMarkedAndTheErrorHandlerIsToldOnce() {
    atSource(ITEMS);
    atTarget("CREATE TABLE told (reaction text, kind text, error text, letter int)");
    rig.start(
        tracking("items")
            + """
    errorHandler: ops
    reactions:
    - {kind: log, id: log, sources: [shop]}
    - {kind: storedproc-postgres, id: ops, dsn: '${TARGET}', defaultTemplate: {added: "INSERT INTO told VALUES
        ({{param after.reaction}}, {{param after.transaction_type}}, {{param after.error}}, {{param after.dead_letter}})"}}
    """);

    atSource("ALTER TABLE items ALTER v TYPE bigint USING v * 100; INSERT INTO items VALUES (0)");

    rig.source.awaitRows("SELECT reaction, report FROM pgreflex.missed_changes", "log|NULL");
    assertThat(rig.target.rows("SELECT reaction, kind, letter, error FROM told"))
        .singleElement()
        .asString()
        .startsWith("log|missed|NULL|The table public.items had its column v rewritten");
  }

  @Test
  void aRetypeMarksNoFollowerOfAQueryAndAJoinFollowsItsForeignKey() {
    atSource(
        ITEMS,
        "CREATE TABLE refs (id int PRIMARY KEY, a int CONSTRAINT rel REFERENCES items, b int); INSERT INTO refs VALUES (1, 1, 2)");
    rig.start(
        tracking("items, refs")
            + """
    queries: [{id: q, sources: [shop], query: 'MATCH (r:refs)-[:rel]->(i:items) RETURN i.v'}]
    reactions:
    - {kind: log, id: log, queries: [q]}
    - {kind: postgres-table, id: result, queries: [q], dsn: '${TARGET}'}
    """);

    atSource("ALTER TABLE items ALTER v TYPE bigint; UPDATE items SET v = v + 10");
    rig.target.awaitRows("SELECT v FROM q", "11");
    atSource(
        "ALTER TABLE refs DROP CONSTRAINT rel, ADD CONSTRAINT rel FOREIGN KEY (b) REFERENCES items");

    rig.target.awaitRows("SELECT v FROM q", "12");
    assertThat(rig.marked()).isEmpty();
  }

  @Test
  void aQueryThatLosesItsColumnStopsAloneAndNamesIt() {
    atSource(ITEMS);
    rig.start(tracking("items") + queries(List.of("items")) + "reactions:\n" + COPY);

    atSource("ALTER TABLE items RENAME v TO w", "UPDATE items SET w = 0");

    rig.awaitUnready("Query q_items is stopped", " v");
    awaitMirrored("items");
  }

  @ParameterizedTest
  @EnumSource
  void tablesThatEnterAWideScopeBringTheirRowsAndScratchTablesStayOut(Role role) {
    connectAs(role);
    atSource(
        "CREATE SCHEMA other; CREATE TABLE other.moved AS SELECT i AS id FROM generate_series(1, 90) i; ALTER TABLE other.moved ADD PRIMARY KEY (id)");
    boolean hasSchemas = rig.source.server().major() >= 15 && role == Role.OWNER;
    startWide(hasSchemas ? "schemas: [public]" : "allTables: true", "reactions:\n" + COPY);

    atSource("CREATE TABLE made AS SELECT i AS id, i AS v FROM generate_series(1, 100) i");
    rig.source.awaitRows(
        "SELECT count(*) FROM pgreflex.status WHERE detail LIKE '%leaves out public.made%'", "1");
    atSource(
        "UPDATE made SET v = 0; DELETE FROM made WHERE id > 90",
        "ALTER TABLE made ADD PRIMARY KEY (id)",
        "CREATE SCHEMA repack; CREATE TABLE repack.table_16400 (id int PRIMARY KEY); CREATE TABLE repack.log_16400 (id int PRIMARY KEY); INSERT INTO repack.log_16400 VALUES (1)",
        "ALTER TABLE other.moved SET SCHEMA public",
        "UPDATE moved SET id = 0 WHERE id = 1");

    awaitMirrored("made");
    awaitMirrored("moved");
    assertThat(rig.target.rows("SELECT tablename FROM pg_tables WHERE schemaname = 'repack'"))
        .isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  @Tag("long")
  void whatCannotBeCapturedIsRefusedWithItsRemedyAndTheOtherTablesFlow(Role role) {
    connectAs(role);
    atSource(
        ITEMS,
        "CREATE TABLE keyless (v int); INSERT INTO keyless VALUES (1), (1)",
        "CREATE TABLE parted (v int PRIMARY KEY) PARTITION BY LIST (v); CREATE UNLOGGED TABLE leaf PARTITION OF parted DEFAULT; INSERT INTO parted VALUES (1)",
        "CREATE TABLE parent (v int PRIMARY KEY); CREATE TABLE heir () INHERITS (parent); INSERT INTO heir VALUES (1)");
    for (String table : List.of("keyless", "parted", "parent")) {
      assertThat(doctorsErrors(tracking(table) + queries(List.of(table))))
          .anyMatch(error -> error.contains("ALTER TABLE"));
      assertThat(doctorsErrors(tracking(table) + "reactions:\n" + COPY))
          .anyMatch(error -> error.contains("ALTER TABLE"));
    }
    atSource(
        "ALTER TABLE keyless REPLICA IDENTITY FULL; ALTER TABLE leaf SET LOGGED; ALTER TABLE heir NO INHERIT parent");
    rig.start(tracking("items, keyless, parted, parent") + "reactions:\n" + COPY);

    atSource("ALTER TABLE heir INHERIT parent");
    rig.awaitUnready("NO INHERIT");
    atSource(
        "DELETE FROM keyless WHERE ctid = '(0,1)'; DELETE FROM parted; UPDATE items SET v = 0; INSERT INTO parent VALUES (2)");
    Stream.of("items", "keyless", "parted").forEach(this::awaitMirrored);

    atSource("ALTER TABLE heir NO INHERIT parent");
    awaitMirrored("parent");
    rig.awaitReady();
  }

  @ParameterizedTest
  @EnumSource
  void aGeneratedColumnThatIsNotStreamedIsComputedOrRefused(Role role) {
    try (TestHost old = TestHost.on(TestPostgres.oldest())) {
      if (role == Role.OWNER) {
        old.asOwner();
      }
      old.source.sql(
          "SET ROLE " + old.role(),
          "CREATE TABLE items (id int PRIMARY KEY, n int, v int GENERATED ALWAYS AS (n * 2) STORED); INSERT INTO items VALUES (1, 1), (2, 2)");
      assertThat(new Admin(old.load(tracking("items") + queries(List.of("items")))).doctor())
          .anyMatch(each -> each.level() == Diagnosis.Level.ERROR && each.problem().contains(" v"));

      old.start(tracking("items") + "reactions:\n" + COPY)
          .source
          .sql("UPDATE items SET n = 5 WHERE id = 2");

      old.target.awaitRows("SELECT id, v FROM items ORDER BY 1", "1|2", "2|10");
    }
  }

  @Test
  @Tag("long")
  void aReplacedFunctionOfAGeneratedColumnStopsItsTableUntilTheTargetHasIt() {
    String function =
        "CREATE OR REPLACE FUNCTION scaled(n int) RETURNS int IMMUTABLE LANGUAGE sql AS 'SELECT n * %s'";
    try (TestHost old = TestHost.on(TestPostgres.oldest())) {
      old.target.sql(function.formatted(2));
      old.source.sql(
          function.formatted(2),
          "CREATE TABLE items (id int PRIMARY KEY, v int GENERATED ALWAYS AS (scaled(id)) STORED); INSERT INTO items VALUES (1)");
      old.start(tracking("items") + "reactions:\n" + COPY)
          .target
          .awaitRows("SELECT v FROM items", "2");

      old.source.sql(function.formatted(3) + "; UPDATE items SET id = id");
      old.awaitUnready("has replaced public.scaled(integer)");
      old.target.sql(function.formatted(" 3"));

      old.target.awaitRows("SELECT v FROM items", "3");
    }
  }

  @Test
  void valuesThatCannotBeReadAgainAreNotLostToANewType() {
    atSource(ITEMS);
    rig.start(tracking("items") + "reactions:\n" + COPY.replace("}\n", ", backfill: false}"));
    atSource("INSERT INTO items VALUES (21, 1, 'abc')");
    rig.target.awaitRows("SELECT note FROM items", "abc");

    atSource("ALTER TABLE items ALTER note TYPE int USING length(note)");

    rig.awaitUnready("cannot be cast");
    assertThat(rig.target.rows("SELECT note FROM items")).containsExactly("abc");
  }

  private void migrate(Role role, List<Migration> migrations, boolean stopped) {
    connectAs(role);
    List<String> tables = migrations.stream().map(Migration::table).toList();
    migrations.forEach(each -> atSource(each.setup()));
    String config =
        tracking(String.join(", ", tables))
            + queries(tables)
            + "reactions:\n"
            + COPY
            + "- {kind: postgres-table, id: results, dsn: '${TARGET}', queries: [q_%s]}"
                .formatted(String.join(", q_", tables));
    rig.start(config);
    awaitRight(tables);

    if (stopped) {
      rig.stop();
    }
    migrations.forEach(each -> atSource(each.steps()));
    if (stopped) {
      rig.launch(config);
    }
    awaitRight(tables);

    tables.forEach(
        table ->
            atSource(
                "DELETE FROM %1$s WHERE code = (SELECT max(code) FROM %1$s); UPDATE %1$s SET v = NULL WHERE code %% 2 = 0"
                    .formatted(table)));
    awaitRight(tables);
    assertThat(rig.awaitReady().marked()).isEmpty();
    assertThat(rig.host().monitor().metrics("reaction", "copy").orElseThrow().traffic().errors())
        .isZero();
    assertNoDeadLetters();
  }

  private void awaitRight(List<String> tables) {
    for (String table : tables) {
      awaitMirrored(table);
      awaitSame("SELECT v::text FROM q_" + table, "SELECT v::text FROM " + table);
    }
  }

  private static String queries(List<String> tables) {
    return tables.stream()
        .map("- {id: q_%1$s, sources: [shop], query: 'MATCH (t:%1$s) RETURN t.v'}\n"::formatted)
        .collect(Collectors.joining("", "queries:\n", ""));
  }
}
