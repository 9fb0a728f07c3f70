package io.pgreflex.upgrade;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Relation;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.run.Host;
import io.pgreflex.store.SavedEntries;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Today's host starts on what release 0.1.0 stored, and goes on exactly once. */
class UpgradeTest {
  private static final String CALLS =
      """
      SELECT reaction, string_agg(id || ':' || total, ' ' ORDER BY seq)
      FROM calls GROUP BY 1 ORDER BY 1""";
  // A query that is read again gets a new floor.
  private static final String FLOORS = "SELECT id, floor FROM pgreflex.queries ORDER BY 1";
  private static final String ORDERS =
      "SELECT id, customer, total, status FROM %s.orders ORDER BY 1";

  @Test
  void nothingIsLostRepeatedOrReadAgain() {
    try (ReleasedState released = new ReleasedState(TestPostgres.shared())) {
      TestDatabase shop = released.shop;
      TestDatabase report = released.report;
      List<String> floors = shop.rows(FLOORS);
      // These wait in the slot. They change rows, partners and groups that the queries have saved.
      shop.sql(
          "INSERT INTO orders VALUES (6, 1, 60, 'paid')",
          "UPDATE customers SET name = 'Bea' WHERE id = 2",
          "DELETE FROM orders WHERE id = 5");

      assertThat(SavedEntries.read(shop.settings()).source("shop"))
          .as("as doctor reads it, before the schema is migrated")
          .isPresent();
      HostConfig config = config(released);
      try (Host host = Host.start(config)) {
        report.awaitRows(
            CALLS,
            "alerts|2:0 4:0",
            "paused|2:20",
            "picky|2:20 4:40 5:50 6:60",
            "sealed|2:20 3:13 4:40 5:50 6:60",
            "sent|2:20 3:13 4:40 5:50 101:1 102:2 6:60",
            "torn|2:20 3:13 4:40 5:50 6:60");

        report.sql("DELETE FROM refused");
        new Admin(config).setPaused("paused", false);
        new Admin(config).letters(List.of(), null, null).replay(false);
        shop.awaitRows("SELECT owner FROM pgreflex.dead_letters");
        Eventually.holds(() -> assertThat(host.unready()).isEmpty());
      }

      // The second start is on what today's host has saved on top of it.
      shop.sql("INSERT INTO orders VALUES (7, 3, 70, 'unpaid', 0)");
      try (Host host = Host.start(config(released))) {
        report.awaitRows(
            CALLS,
            "alerts|2:0 4:0 7:0",
            "paused|2:20 3:13 4:40 5:50 6:60 7:70",
            "picky|2:20 4:40 5:50 6:60 3:13 3:14 7:70",
            "sealed|2:20 3:13 4:40 5:50 6:60 7:70",
            "sent|2:20 3:13 4:40 5:50 101:1 102:2 6:60 7:70",
            "torn|2:20 3:13 4:40 5:50 6:60 7:70");
        report.awaitRows(
            "SELECT name, total FROM spend ORDER BY 1", "Ann|84.50", "Bea|60", "Cy|70");
        report.awaitRows(
            ORDERS.formatted("mirror"),
            shop.rows(ORDERS.formatted("public")).toArray(String[]::new));
        Eventually.holds(() -> assertThat(host.unready()).isEmpty());
      }
      assertThat(report.rows("SELECT DISTINCT caller FROM calls WHERE reaction = 'sealed'"))
          .containsExactly("upgrade_writer");
      assertThat(shop.rows(FLOORS)).isEqualTo(floors);
      assertThat(shop.rows("SELECT reaction, cause FROM pgreflex.missed_changes")).isEmpty();
    }
  }

  /** That release committed a table's copy as one, so a kill left only the request for it. */
  @Test
  void aBackfillThatWasKilledIsCarriedOn() {
    try (ReleasedState released = new ReleasedState(TestPostgres.shared())) {
      String orders =
          "'table "
              + new Relation("", "public", "orders", List.of(), List.of(), false).tableKey()
              + "'";
      released.shop.sql(
          "DELETE FROM pgreflex.marks WHERE scope = " + orders,
          "UPDATE orders SET status = 'late' WHERE id = 1");
      released.report.sql(
          "DELETE FROM pgreflex.pgreflex_checkpoints WHERE scope = " + orders,
          "TRUNCATE mirror.orders");
      List<String> customers =
          released.report.rows("SELECT id, xmin FROM mirror.customers ORDER BY 1");

      try (Host host = Host.start(config(released))) {
        released.shop.awaitRows(
            "SELECT state, rows_read FROM pgreflex.backfills ORDER BY 2", "DONE|0", "DONE|5");
        assertThat(host.failure()).isNotDone();
      }
      assertThat(released.report.rows(ORDERS.formatted("mirror")))
          .isEqualTo(released.shop.rows(ORDERS.formatted("public")));
      assertThat(released.report.rows("SELECT id, xmin FROM mirror.customers ORDER BY 1"))
          .isEqualTo(customers);
    }
  }

  private static HostConfig config(ReleasedState released) {
    Path file =
        HostProcess.folderWith(ReleasedState.file("pgreflex.yaml")).resolve("pgreflex.yaml");
    var variables =
        Map.of("SHOP", released.shop.dsn(), "PGREFLEX_SHARED_REPORT", released.report.dsn());
    return HostConfig.load(file, variables, name -> name);
  }
}
