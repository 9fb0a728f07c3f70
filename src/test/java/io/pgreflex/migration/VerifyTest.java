package io.pgreflex.migration;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.VerifyAdmin.EntryVerdict;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.Test;

class VerifyTest extends MigrationFixture {
  private static final String ITEMS =
      "CREATE TABLE items (id int PRIMARY KEY, v numeric, note text); INSERT INTO items SELECT i, i, 'n' FROM generate_series(1, %d) i";
  private static final String QUERY =
      "queries: [{id: q, sources: [shop], query: 'MATCH (i:items) WHERE i.v > 1 RETURN i.v'}]\n";
  private static final String RESULT =
      "- {kind: postgres-table, id: result, queries: [q], dsn: '${TARGET}'}\n";

  @Test
  void itNamesTheRowsThatDifferAndRepairsOnlyThose() {
    connectAs(Role.OWNER);
    atSource(ITEMS.formatted(30_000));
    rig.start(tracking("items") + "reactions:\n" + COPY);
    assertThat(verify(false)).containsExactly("copy public.items 30000: 0 0 0");

    atTarget(
        "DELETE FROM items WHERE id = 7; UPDATE items SET v = -v WHERE id = 20000; UPDATE items SET note = NULL WHERE id = 30000; INSERT INTO items VALUES (0), (30001)");
    String untouched =
        "SELECT count(DISTINCT xmin::text), min(xmin::text) FROM items WHERE id BETWEEN 8 AND 19999";
    String before = rig.target.value(untouched);

    assertThat(verify(false)).containsExactly("copy public.items 30000: 1 2 2");
    assertThat(latest().get(0).tables().get(0).examples())
        .containsExactlyInAnyOrder(
            "(id)=(0) is extra.",
            "(id)=(7) is missing.",
            "(id)=(20000) has other values.",
            "(id)=(30000) has other values.",
            "(id)=(30001) is extra.");
    Eventually.holds(
        () ->
            assertThat(
                    rig.host()
                        .monitor()
                        .metrics("reaction", "copy")
                        .orElseThrow()
                        .verified()
                        .differingRows())
                .isEqualTo(5));

    assertThat(verify(true)).containsExactly("copy public.items 30000: 0 0 0");
    assertThat(latest().get(0).repaired().get(0).differences()).isEqualTo(5);
    awaitMirrored("items");
    assertThat(rig.target.value(untouched)).isEqualTo(before);
    assertThat(rig.source.rows("SELECT number FROM pgreflex.backfills")).containsExactly("0");
  }

  @Test
  void aRepairTakesThePlaceOfARowsDeadLetters() {
    atSource(ITEMS.formatted(1));
    rig.start(
        tracking("items")
            + "reactions:\n"
            + COPY.replace("id: copy", "id: copy, retryAttempts: 0"));
    atTarget("ALTER TABLE items ADD CONSTRAINT small CHECK (v < 9)");
    atSource("UPDATE items SET v = 9", "INSERT INTO items VALUES (2, 2)");
    rig.target.awaitRows("SELECT id, v FROM items ORDER BY 1", "1|1", "2|2");
    atTarget("ALTER TABLE items DROP CONSTRAINT small");

    assertThat(verify(true)).containsExactly("copy public.items 2: 0 0 0");
    assertNoDeadLetters();
  }

  @Test
  void writesThatGoOnCauseNoFalseAlarm() throws Exception {
    atSource(
        ITEMS.formatted(9000), "CREATE TABLE tags (v int); ALTER TABLE tags REPLICA IDENTITY FULL");
    rig.start(
        tracking("items, tags")
            + QUERY.replace(
                "}]", "}, {id: t, sources: [shop], query: 'MATCH (t:tags) RETURN t.v'}]")
            + "reactions:\n"
            + COPY
            + RESULT);
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(() -> Unchecked.run(() -> write(stop)));
    try {
      for (int round = 0; round < 3; round++) {
        assertThat(verify(false)).hasSize(5).allMatch(table -> table.endsWith(": 0 0 0"));
      }
    } finally {
      stop.set(true);
    }
    writer.get();
    assertThat(rig.host().monitor().allMetrics()).allMatch(entry -> entry.lastError() == null);
  }

  @Test
  void aQuerysRowsAndItsKeptResultAreComparedAndRepaired() {
    atSource(ITEMS.formatted(5));
    rig.start(
        tracking("items").replace("}]", ", operations: [insert]}]")
            + QUERY
            + "reactions:\n"
            + RESULT);
    assertThat(verify(false)).containsExactly("q public.items 5: 0 0 0", "result q 4: 0 0 0");

    atSource("DELETE FROM items WHERE id = 2; UPDATE items SET v = 9 WHERE id IN (1, 3)");
    atTarget(
        "DELETE FROM q WHERE v = 4; UPDATE q SET v = 0 WHERE v = 5; INSERT INTO q (v, pgreflex_row) VALUES (1, gen_random_uuid())");
    assertThat(verify(false)).containsExactly("q public.items 4: 1 1 1", "result q 4: 1 1 1");

    assertThat(verify(true)).allMatch(table -> table.endsWith(": 0 0 0"));
    awaitSame("SELECT v FROM q", "SELECT v FROM items WHERE v > 1");
  }

  @Test
  void aTargetThatSortsOrStoresOtherwiseIsNoDifference() {
    atSource(
        "CREATE TABLE items (id text COLLATE \"C\", n int, v numeric, PRIMARY KEY (id, n))",
        "INSERT INTO items SELECT chr(CASE i % 2 WHEN 0 THEN 65 ELSE 97 END + i % 26) || i / 3, i, 1.5 FROM generate_series(1, 20000) i");
    atTarget("CREATE TABLE items (id text, n bigint, v numeric(5,2), PRIMARY KEY (n, id))");
    rig.start(tracking("items") + "reactions:\n" + COPY);
    assertThat(verify(false)).containsExactly("copy public.items 20000: 0 0 0");

    atTarget("INSERT INTO items VALUES ('x', 0); DELETE FROM items WHERE n = 15000");
    assertThat(verify(false)).containsExactly("copy public.items 20000: 1 1 0");
  }

  @Test
  void aTableWithoutAKeyIsComparedWholeOnASchedule() {
    atSource(
        "CREATE TABLE items (v int, note json); ALTER TABLE items REPLICA IDENTITY FULL; INSERT INTO items VALUES (1, '{}'), (1, '{}')");
    rig.start(tracking("items").replace("}]", ", verifyEvery: 1s}]") + "reactions:\n" + COPY);
    awaitMirrored("items");

    atTarget("UPDATE items SET v = 2 WHERE ctid = (SELECT min(ctid) FROM items)");

    Eventually.holds(
        () ->
            assertThat(new Admin(rig.config()).status())
                .anyMatch(row -> row.lastError().contains("Rows of public.items differ")));
    assertThat(verify(true)).containsExactly("copy public.items 2: 0 0 0");
    awaitMirrored("items");
  }

  @Test
  void itIsRefusedWithoutAHostOrAnythingToCompare() {
    atSource(ITEMS.formatted(1));
    rig.start(tracking("items") + "reactions:\n" + COPY + "- {kind: log, id: log, sources: [shop]}")
        .stop();
    Admin admin = new Admin(rig.config());

    assertThatThrownBy(() -> admin.verification("log").start(false))
        .hasMessageContaining("keeps no table");
    assertThatThrownBy(() -> admin.verification("copy").start(false))
        .hasMessageContaining("No host is running");
  }

  private void write(AtomicBoolean stop) throws SQLException {
    Random random = new Random(1);
    try (Connection connection = rig.source.connect();
        Statement statement = connection.createStatement()) {
      while (!stop.get()) {
        int id = random.nextInt(9000);
        statement.execute(
            List.of(
                    "UPDATE items SET v = v + 1 WHERE id = %d",
                    "DELETE FROM items WHERE id = %d",
                    "INSERT INTO items VALUES (%d, 0) ON CONFLICT DO NOTHING",
                    "UPDATE items SET id = -id WHERE id = %d AND NOT EXISTS (SELECT FROM items WHERE id = -%<d)",
                    "INSERT INTO tags VALUES (%d %% 50)",
                    "DELETE FROM tags WHERE v = %d %% 50")
                .get(random.nextInt(6))
                .formatted(id));
      }
    }
  }

  /**
   * Each table as its entry, name and rows, and how many of those are missing, extra and changed.
   */
  private List<String> verify(boolean repair) {
    new Admin(rig.config()).verification(null).start(repair);
    Eventually.holds(() -> assertThat(latest()).noneMatch(EntryVerdict::due));
    return latest().stream()
        .flatMap(
            entry ->
                entry.tables().stream()
                    .map(
                        table ->
                            "%s %s %d: %d %d %d%s"
                                .formatted(
                                    entry.id(),
                                    table.table(),
                                    table.rows(),
                                    table.missing(),
                                    table.extra(),
                                    table.changed(),
                                    StringUtils.defaultString(table.problem()))))
        .toList();
  }

  private List<EntryVerdict> latest() {
    return new Admin(rig.config()).verification(null).latest();
  }
}
