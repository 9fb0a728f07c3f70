package io.pgreflex.reaction.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The names of a query's result that PostgreSQL cuts or keeps for itself. */
class LongNamesTest {
  private static final String LONG = "n".repeat(63);

  private final TestHost rig = TestHost.withItems();

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void aLongColumnAndALongTableAreCutAndKeptAcrossARestart() {
    String column = "CASE WHEN i.n > 1 THEN \"" + "é".repeat(30) + "!\" ELSE \"small\" END";
    String config = config("i.id, " + column + ", i.n AS " + LONG + "x", LONG + "x");
    String rows =
        "SELECT id, %s, length(to_jsonb(t) ->> %s) FROM %1$s t"
            .formatted(LONG, "$$" + column.substring(0, 24 + 19) + "$$");
    rig.source.sql("INSERT INTO items VALUES (1, 1)");

    rig.start(config).target.awaitRows(rows, "1|1|5");
    rig.start(config).source.sql("UPDATE items SET n = 2");

    rig.target.awaitRows(rows, "1|2|31");
  }

  @Test
  void namesThatNoTableCanHoldAreRefusedAtTheStart() {
    assertRefused(config("i.id AS " + LONG + "a, i.n AS " + LONG + "b", "q"), "63 bytes", "AS");
    assertRefused(config("i.id AS pgreflex_row", "q"), "pgreflex_row", "AS");
    assertRefused(config("min(i.n) AS xmin", "q"), "system columns", "AS");
    assertRefused(config("i.id", LONG + "a", LONG + "b"), "would be kept in", "two reactions");
  }

  private void assertRefused(String config, String... words) {
    rig.launch(config);
    Eventually.holds(() -> assertThat(rig.host().failure()).isDone());
    assertThat(rig.host().failure().join()).hasMessageContainingAll(words);
  }

  private static String config(String items, String... queries) {
    StringBuilder config = new StringBuilder(TestHost.SHOP + "queries:\n");
    for (String id : queries) {
      config.append(
          "- {id: %s, sources: [shop], query: 'MATCH (i:items) RETURN %s'}\n".formatted(id, items));
    }
    return config
        + "reactions: [{kind: postgres-table, id: keep, dsn: '${TARGET}', queries: [%s]}]"
            .formatted(String.join(", ", queries));
  }
}
