package io.pgreflex.migration;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Kept tables in a schema that the user has made, as with pg_dump -s. */
class TargetSchemaTest extends MigrationFixture {
  private static final String SCHEMA =
      """
    CREATE TYPE kind AS ENUM ('oak', 'elm');
    CREATE DOMAIN metres AS numeric(5,1) CHECK (VALUE > 0);
    CREATE TABLE parks (id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY, name text UNIQUE, last_update timestamptz);
    CREATE TABLE trees (
      id serial PRIMARY KEY, park int NOT NULL REFERENCES parks ON DELETE CASCADE, kind kind, height metres,
      feet numeric GENERATED ALWAYS AS (height * 3) STORED, parent int REFERENCES trees);
    CREATE TABLE visits (day date, park int REFERENCES parks ON DELETE CASCADE, PRIMARY KEY (day, park)) PARTITION BY RANGE (day);
    CREATE TABLE visits_1 PARTITION OF visits FOR VALUES FROM ('2020-01-01') TO ('2021-01-01');
    CREATE FUNCTION touch() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN new.last_update = clock_timestamp(); RETURN new; END';
    CREATE TRIGGER touch BEFORE INSERT OR UPDATE ON parks FOR EACH ROW EXECUTE FUNCTION touch();
    """;
  private static final String ROWS =
      """
    INSERT INTO parks (name) VALUES ('a'), ('b'), ('c');
    INSERT INTO trees (park, kind, height, parent) SELECT 1, 'oak', i, nullif(i + 1, 21) FROM generate_series(1, 20) i;
    INSERT INTO visits VALUES ('2020-05-05', 2);
    """;
  private static final String PARKS = tracking("parks, trees, visits") + "reactions:\n" + COPY;
  private static final String ITEMS = "CREATE TABLE items (id int PRIMARY KEY, v int)";

  @ParameterizedTest
  @EnumSource
  void aDumpedSchemaIsFilledAndFollowed(Role role) {
    connectAs(role);
    atSource(SCHEMA, ROWS);
    atTarget(SCHEMA);
    if (role == Role.OWNER) {
      List<String> errors = doctorsErrors(PARKS);
      assertThat(errors).isNotEmpty().allMatch(error -> error.contains("session_replication_role"));
      rig.launch(PARKS).awaitUnready("session_replication_role").stop();
      rig.target.sql(StringUtils.substringAfter(errors.get(0), "Run: "));
    }
    assertThat(doctorsErrors(PARKS)).isEmpty();
    rig.start(PARKS);
    awaitAll();

    atSource(
        "INSERT INTO parks (name) VALUES ('d'); UPDATE trees SET park = 4; DELETE FROM parks WHERE id = 1",
        "UPDATE parks SET name = 'x' WHERE id = 2; UPDATE parks SET name = 'b' WHERE id = 3; UPDATE parks SET name = 'c' WHERE id = 2",
        "CREATE TABLE visits_2 PARTITION OF visits FOR VALUES FROM ('2021-01-01') TO ('2022-01-01'); INSERT INTO visits VALUES ('2021-05-05', 3)",
        "ALTER TYPE kind ADD VALUE 'ash'",
        "UPDATE trees SET kind = 'ash', height = 2.5 WHERE id = 3",
        "ALTER TABLE parks DROP CONSTRAINT parks_name_key; UPDATE parks SET name = 'same'");
    awaitAll();
    assertThat(rig.target.rows("SELECT nextval('parks_id_seq'), nextval('trees_id_seq')"))
        .containsExactly("5|21");

    atSource("TRUNCATE parks CASCADE");
    awaitAll();
    assertNoDeadLetters();
  }

  @ParameterizedTest
  @EnumSource
  void aTableWithRowsIsRefusedUntilItIsAdoptedAndThenGetsOnlyTheDifference(Role role) {
    connectAs(role);
    atSource(ITEMS, "INSERT INTO items VALUES (1, 1), (2, 2), (3, 3)");
    atTarget(ITEMS, "INSERT INTO items VALUES (1, 1), (2, 0), (4, 4)");
    String untouched = rig.target.value("SELECT xmin FROM items WHERE id = 1");
    String config = tracking("items") + "reactions:\n" + COPY;
    assertThat(doctorsErrors(config)).singleElement().asString().contains("adopt: true");
    rig.launch(config).awaitUnready("adopt: true");
    assertThat(rig.target.rows("SELECT id FROM items ORDER BY 1")).containsExactly("1", "2", "4");

    rig.start(config.replace("id: copy", "id: copy, adopt: true"));

    awaitMirrored("items");
    assertThat(rig.target.value("SELECT xmin FROM items WHERE id = 1")).isEqualTo(untouched);
  }

  @ParameterizedTest
  @EnumSource
  void rowsOfAQueryMaySwapAUniqueValue(Role role) {
    connectAs(role);
    atSource(ITEMS, "INSERT INTO items VALUES (1, 1), (2, 2)");
    rig.start(
        tracking("items")
            + """
    queries: [{id: q, sources: [shop], query: 'MATCH (i:items) RETURN i.id, i.v'}]
    reactions: [{kind: postgres-table, id: kept, queries: [q], dsn: '${TARGET}'}]
    """);
    awaitSame("SELECT id, v FROM q", "TABLE items");
    atTarget(
        "CREATE UNIQUE INDEX ON q (v); ALTER TABLE q ADD remark text; UPDATE q SET remark = 'of ' || id");

    atSource("UPDATE items SET v = 3 - v");

    rig.target.awaitRows("SELECT id, v, remark FROM q ORDER BY 1", "1|2|of 1", "2|1|of 2");
    assertNoDeadLetters();
  }

  @ParameterizedTest
  @EnumSource
  void aViewSurvivesANewTypeAndAMaterializedOneIsNamedWhileOtherTablesFlow(Role role) {
    connectAs(role);
    atSource(
        ITEMS, "CREATE TABLE others (LIKE items INCLUDING ALL); INSERT INTO items VALUES (1, 1)");
    rig.start(tracking("items, others") + "reactions:\n" + COPY);
    awaitMirrored("items");
    atTarget(
        "CREATE VIEW shown AS SELECT v FROM items; GRANT SELECT ON shown TO pg_monitor; CREATE MATERIALIZED VIEW frozen AS TABLE shown");

    atSource(
        "ALTER TABLE items ALTER v TYPE bigint; UPDATE items SET v = 5000000000; INSERT INTO others VALUES (1, 1)");
    rig.awaitUnready("public.frozen", "public.items");
    awaitMirrored("others");
    atTarget("DROP MATERIALIZED VIEW frozen");

    rig.target.awaitRows(
        "SELECT v, has_table_privilege('pg_monitor', 'shown', 'SELECT') FROM shown",
        "5000000000|t");
    rig.awaitReady();
  }

  @ParameterizedTest
  @EnumSource
  void aTableThatIsCreatedKeepsEnumsDomainsAndTheTypesOfExtensions(Role role) {
    connectAs(role);
    atSource(
        SCHEMA,
        "CREATE EXTENSION citext; CREATE EXTENSION cube",
        "CREATE TABLE items (id citext PRIMARY KEY, kinds kind[], height metres, at cube); INSERT INTO items VALUES ('A', '{elm}', 2, '(1, 2)')");

    rig.start(tracking("items") + "reactions:\n" + COPY);

    awaitMirrored("items");
    awaitSame(
        "SELECT pg_typeof(id), pg_typeof(kinds), pg_typeof(height), pg_typeof(at) FROM items");
  }

  @Test
  void theTargetsTypesFollowAndAColumnOfTheUsersIsNotOverwritten() {
    String schema =
        "CREATE DOMAIN amount AS numeric(9,2); CREATE DOMAIN small AS int NOT NULL CHECK (VALUE < 9); CREATE TYPE pair AS (a int, b int);"
            + "CREATE TABLE items (id int PRIMARY KEY, amount amount, a small, b small, pair pair)";
    atSource(schema, "INSERT INTO items VALUES (1, 1, 1, 1, '(1,2)')");
    atTarget(schema, "ALTER TABLE items ADD note text DEFAULT 'mine'");
    rig.start(tracking("items") + "reactions:\n" + COPY);

    atSource(
        "ALTER DOMAIN amount RENAME TO old; CREATE DOMAIN amount AS numeric(9,4); ALTER TABLE items ALTER amount TYPE amount",
        "ALTER DOMAIN small DROP NOT NULL; ALTER DOMAIN small DROP CONSTRAINT small_check; ALTER TYPE pair DROP ATTRIBUTE a, ADD ATTRIBUTE c text, ADD ATTRIBUTE d int",
        "INSERT INTO items VALUES (2, 1.2345, NULL, 10, '(1,x,3)')");
    awaitMirrored("items");

    atSource("ALTER TABLE items ADD note text; INSERT INTO items (id, note) VALUES (3, 'theirs')");
    rig.awaitUnready("has values of its own");
    atTarget("ALTER TABLE items RENAME note TO mine");
    awaitMirrored("items");
    assertThat(rig.target.rows("SELECT DISTINCT mine FROM items")).containsExactly("mine");
    assertNoDeadLetters();
  }

  @Test
  void theTargetsPartitionsFollowInAWideScope() {
    String schema =
        "CREATE TABLE parts (id int PRIMARY KEY) PARTITION BY LIST (id); CREATE TABLE solo (id int PRIMARY KEY);"
            + IntStream.rangeClosed(1, 4)
                .mapToObj("CREATE TABLE p%1$d PARTITION OF parts FOR VALUES IN (%1$d);"::formatted)
                .collect(Collectors.joining());
    atSource(schema, "INSERT INTO parts VALUES (1), (2), (3), (4); INSERT INTO solo VALUES (5)");
    atTarget(schema);
    startWide("allTables: true", "reactions:\n" + COPY);

    atSource(
        """
    ALTER TABLE parts DETACH PARTITION p1; INSERT INTO p1 VALUES (11);
    ALTER TABLE parts DETACH PARTITION p2; ALTER TABLE parts ATTACH PARTITION p2 FOR VALUES IN (2, 12);
    DROP TABLE p3; CREATE TABLE wider PARTITION OF parts FOR VALUES IN (3, 13);
    ALTER TABLE p4 RENAME TO old; CREATE TABLE p4 PARTITION OF parts FOR VALUES IN (14);
    ALTER TABLE parts ATTACH PARTITION solo FOR VALUES IN (5, 15);
    INSERT INTO parts VALUES (12), (13), (14), (15)""");

    awaitSame("SELECT tableoid::regclass, id FROM parts");
    awaitMirrored("p1");
    assertThat(rig.target.rows("TABLE p3")).isEmpty();
    assertNoDeadLetters();
  }

  private void awaitAll() {
    Stream.of("parks", "trees", "visits").forEach(this::awaitMirrored);
  }
}
