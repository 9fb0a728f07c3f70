package io.pgreflex.pipeline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import java.io.InputStream;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Running queries follow their columns' types, also when those or pgreflex itself change. */
class ColumnTypesTest {
  private static final String FILMS =
      """
      CREATE EXTENSION citext;
      CREATE TYPE rating AS ENUM ('G', 'PG-13', 'R', 'NC-17');
      CREATE TABLE studios (name citext PRIMARY KEY);
      CREATE TABLE films (id int PRIMARY KEY, rating rating, state char(6), price numeric,
        studio citext CONSTRAINT made_by REFERENCES studios);
      INSERT INTO studios VALUES ('Acme');
      INSERT INTO films VALUES (1, 'G', 'alive', 5, 'Acme'), (2, 'NC-17', 'burned', 'NaN', 'ACME')""";
  private static final List<String> KEPT = List.of("mild", "alive", "made", "dear", "states");
  private static final String SOURCE =
      "sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', tables: [films, studios]}]\n";
  private static final String SAVED =
      SOURCE
          + """
          queries:
          - {id: mild, sources: [shop], query: "MATCH (f:films) WHERE f.rating <= 'PG-13' RETURN f.id"}
          - {id: alive, sources: [shop], query: "MATCH (f:films) WHERE f.state = 'alive' RETURN f.id"}
          - {id: made, sources: [shop], query: "MATCH (f:films)-[:made_by]->(s) RETURN f.id"}
          - {id: dear, sources: [shop], query: "MATCH (f:films) WHERE f.price > 1 RETURN f.id"}
          - id: states
            sources: [shop]
            query: "MATCH (f:films) WITH f.state AS state, f.rating AS rating, min(f.id) AS id RETURN id"
          reactions:
          - {kind: postgres-table, id: keep, queries: [mild, alive, made, dear, states], dsn: '${TARGET}'}
          - kind: storedproc-postgres
            id: calls
            dsn: '${TARGET}'
            queries: [mild, alive, made, dear, states]
            routes:
          """
          + String.join("", KEPT.stream().map(ColumnTypesTest::route).toList());

  @Test
  void queriesSavedByTheLastReleaseGiveTheirFollowersJustTheDifference() throws Exception {
    try (TestHost rig = TestHost.withItems();
        InputStream in = getClass().getResourceAsStream("typed-queries.sql")) {
      rig.source.sql(FILMS);
      rig.start(SAVED).target.awaitRows("SELECT count(*) FROM calls", "8");
      rig.awaitConfirmed();
      String[] saved = new String(in.readAllBytes(), UTF_8).split("-- target", 2);
      rig.stop().source.sql(saved[0]);
      rig.target.sql(saved[1]);

      rig.target.sql("TRUNCATE calls");
      rig.source.sql(
          "INSERT INTO films VALUES (3, 'R', 'burned', 9, NULL)", "DELETE FROM films WHERE id = 3");
      rig.start(SAVED).source.sql("INSERT INTO films VALUES (4, 'R', 'lost', 0, NULL)");

      rig.target.awaitRows(
          "SELECT op, id FROM calls ORDER BY op COLLATE \"C\", id",
          "+alive|1",
          "+dear|2",
          "+dear|3",
          "+made|2",
          "+states|3",
          "+states|4",
          "-dear|3",
          "-mild|2",
          "-states|3");
      rig.target.awaitRows("SELECT id FROM mild", "1");
      rig.target.awaitRows("SELECT id FROM states ORDER BY 1", "1", "2", "4");
    }
  }

  @Test
  void anEnumsNewLabelTakesItsPlaceInARunningQuery() {
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql(FILMS);
      String query =
          "sources: [shop], query: \"MATCH (f:films) WHERE f.rating < 'R' RETURN f.id, f.rating\"";
      rig.start(
          SOURCE
              + """
              queries: [{id: mild, %s}, {id: fresh, enableBootstrap: false, %1$s}]
              reactions: [{kind: postgres-table, id: keep, queries: [mild, fresh], dsn: '${TARGET}'}]
              """
                  .formatted(query));
      rig.source.sql("INSERT INTO films VALUES (3, 'G')");
      rig.target.awaitRows("SELECT id FROM fresh", "3");

      rig.source.sql(
          "ALTER TYPE rating ADD VALUE 'Z' BEFORE 'PG-13'; ALTER TYPE rating ADD VALUE 'A'",
          "INSERT INTO films VALUES (4, 'Z'), (5, 'A')");

      rig.target.awaitRows("SELECT id, rating FROM mild ORDER BY 1", "1|G", "3|G", "4|Z");
      rig.target.awaitRows("SELECT id FROM fresh ORDER BY 1", "3", "4");
      assertThat(rig.target.value("SELECT pg_typeof(rating) FROM mild")).isEqualTo("text");
    }
  }

  @Test
  void aLabelThatTheEnumLacksIsRefusedAtTheStart() {
    try (TestHost rig = TestHost.withItems()) {
      rig.source.sql(FILMS);
      rig.launch(SAVED.replace("'PG-13'", "'PG13'"));

      Eventually.holds(() -> assertThat(rig.host().failure()).isDone());
      assertThat(rig.host().failure().join())
          .hasMessageContainingAll("films.rating is of type rating", "G, PG-13, R, NC-17");
    }
  }

  private static String route(String query) {
    return """
            %s:
              added: "CALL record('+%1$s', {{param after.id}}, 0)"
              updated: "CALL record('~%1$s', {{param after.id}}, 0)"
              deleted: "CALL record('-%1$s', {{param before.id}}, 0)"
        """
        .formatted(query);
  }
}
