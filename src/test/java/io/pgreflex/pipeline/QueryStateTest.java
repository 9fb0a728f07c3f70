package io.pgreflex.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.fault.TableVerdict;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.VerifyAdmin.EntryVerdict;
import io.pgreflex.host.run.Host;
import io.pgreflex.query.Query;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.Unchecked;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.Statement;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Queries whose state is on the disk, at a standby, or only sums, against SQL. */
class QueryStateTest {
  private static final String CONFIG =
      """
    sources: [{kind: postgres, id: shop, dsn: '${SOURCE}', tables: [orders, customers]}]
    queries:
      - id: spend
        sources: [shop]
        %s
        query: MATCH (o:orders), (c:customers) WHERE o.customer = c.id RETURN c.city, count(*) AS n, sum(o.total) AS total
    reactions: [{kind: postgres-table, id: kept, queries: [spend], dsn: '${TARGET}'}]
    """;
  private static final String SAVED_BYTES = "SELECT sum(length(data)) FROM pgreflex.query_chunks";

  private final TestHost rig = TestHost.on(TestPostgres.shared());

  @BeforeEach
  void fill() {
    rig.source.sql(
        """
    CREATE TABLE customers AS SELECT i AS id, 'city ' || i % 3 AS city FROM generate_series(0, 9) i;
    ALTER TABLE customers ADD PRIMARY KEY (id);
    CREATE TABLE orders (id int PRIMARY KEY, customer int, total numeric, note text);
    INSERT INTO orders SELECT i, i % 11, i / 100.0 FROM generate_series(1, 9000) i""");
  }

  @AfterEach
  void close() {
    rig.close();
  }

  @Test
  void underFullIdentityOnlySumsAreKeptAndTheyStayRight() {
    rig.source.sql("ALTER TABLE orders REPLICA IDENTITY FULL");
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(() -> write(stop), work -> new Thread(work).start());
    rig.start(CONFIG.formatted("")).target.awaitRows("SELECT count(*) FROM spend", "3");
    stop.set(true);
    writer.join();
    awaitEqual();
    assertThat(differences()).isZero();
    rig.stop();
    assertThat(Long.parseLong(rig.source.value(SAVED_BYTES))).isLessThan(20_000);

    rig.source.sql(
        "UPDATE customers SET city = 'moved' WHERE id < 2", "DELETE FROM orders WHERE id % 7 = 0");
    rig.start(CONFIG.formatted(""));
    awaitEqual();

    rig.source.sql(
        "ALTER TABLE orders REPLICA IDENTITY DEFAULT", "DELETE FROM orders WHERE id % 5 = 0");
    awaitEqual();
    assertThat(rig.marked()).isEmpty();
  }

  @Test
  @Tag("long")
  void sumsAreFilledAnewWhenRowsChangeWithoutEvents() {
    rig.source.sql("ALTER TABLE orders REPLICA IDENTITY FULL");
    rig.start(CONFIG.formatted(""));
    awaitEqual();
    rig.stop()
        .source
        .sql(
            "UPDATE orders SET total = 1 WHERE id < 50",
            "ALTER TABLE orders ALTER total TYPE numeric USING total * 2",
            "DELETE FROM orders WHERE id % 2 = 0");
    rig.start(CONFIG.formatted(""));
    awaitEqual();
    rig.source.sql("TRUNCATE orders; INSERT INTO orders VALUES (1, 1, 'NaN'), (2, 2, 2)");
    awaitEqual();
    assertThat(differences()).isZero();
  }

  @Test
  void aStandbyTakesOverWithTheStateThatItHasFollowed() {
    String config = CONFIG.formatted("memoryLimitMb: 0");
    rig.start(config);
    awaitEqual();
    Path cache =
        Query.restore("spend", rig.source.value("SELECT definition FROM pgreflex.queries"), null)
            .storage()
            .folder();
    try (Host standby = Host.start(rig.load(config))) {
      Eventually.holds(
          () -> assertThat(cache.resolve("1")).isDirectoryContaining("glob:**checkpoint-*"));
      rig.source.sql("UPDATE orders SET total = total + 1 WHERE id % 100 = 0");
      awaitEqual();
      // A host that loaded the state only now could not read it.
      rig.awaitConfirmed();
      rig.source.sql("UPDATE pgreflex.query_chunks SET data = 'damaged' WHERE number = 0");
      rig.stop().source.sql("DELETE FROM orders WHERE id % 50 = 0");
      awaitEqual();
      assertThat(standby.isStandingBy()).isFalse();
    }
  }

  @Test
  void aSourceThatIsBehindMergesTransactionsOnlyBeyondWhatItsKeptTableHas() {
    String config = CONFIG.formatted("");
    rig.start(config);
    awaitEqual();
    String slot =
        rig.stop()
            .source
            .value(
                "SELECT slot_name FROM pg_replication_slots WHERE database = current_database()");
    rig.source.sql(
        "CREATE TABLE bookmark AS TABLE pgreflex.sources; CREATE TABLE chunks AS TABLE pgreflex.query_chunks",
        "SELECT pg_copy_logical_replication_slot('%s', '%1$s_copy')".formatted(slot));
    rig.start(config).source.sql("UPDATE orders SET total = total + 1 WHERE id = 1");
    awaitEqual();

    // As after a crash, the table has a change that the saved state lacks. A later one undoes it.
    rig.stop()
        .source
        .sql(
            "UPDATE pgreflex.sources s SET position = b.position, last_commit = b.last_commit FROM bookmark b; DELETE FROM pgreflex.query_chunks; INSERT INTO pgreflex.query_chunks TABLE chunks",
            "SELECT pg_drop_replication_slot('%s')".formatted(slot),
            "SELECT pg_copy_logical_replication_slot('%s_copy', '%1$s')".formatted(slot),
            "SELECT pg_drop_replication_slot('%s_copy')".formatted(slot),
            "UPDATE orders SET total = total - 1 WHERE id = 1",
            "DO $$ BEGIN FOR i IN 1..1000 LOOP SET LOCAL synchronous_commit = off; UPDATE orders SET total = i WHERE customer = 2 AND id < 500; COMMIT; END LOOP; END $$",
            "SELECT pg_sleep(0.6)");
    rig.start(config);
    awaitEqual();
    assertThat(rig.marked()).isEmpty();
  }

  @Test
  @Tag("long")
  void aQueryOnDiskIsRepairedAndOutlivesTheDeletionOfItsCache() {
    rig.start(CONFIG.formatted("memoryLimitMb: 0"));
    awaitEqual();
    rig.source.sql("ALTER TABLE orders ALTER total TYPE numeric USING total * 2");
    awaitEqual();
    FileUtils.deleteQuietly(
        Query.restore("spend", rig.source.value("SELECT definition FROM pgreflex.queries"), null)
            .storage()
            .folder()
            .toFile());
    rig.source.sql("INSERT INTO orders SELECT i, i % 11, 1 FROM generate_series(9001, 40000) i");
    awaitEqual();
    assertThat(differences()).isZero();
  }

  private void awaitEqual() {
    List<String> answer =
        rig.source.rows(
            "SELECT city, count(*), sum(total) FROM orders o JOIN customers c ON o.customer = c.id GROUP BY 1 ORDER BY 1");
    rig.target.awaitRows(
        "SELECT city, n, total FROM spend ORDER BY 1", answer.toArray(String[]::new));
  }

  private long differences() {
    var verification = new Admin(rig.awaitReady().config()).verification(null);
    verification.start(false);
    Eventually.holds(() -> assertThat(verification.latest()).noneMatch(EntryVerdict::due));
    List<TableVerdict> tables =
        verification.latest().stream().flatMap(entry -> entry.tables().stream()).toList();
    assertThat(tables).hasSize(3).allMatch(table -> table.problem() == null);
    return tables.stream().mapToLong(TableVerdict::differences).sum();
  }

  /** Rows also move across the place that the read has reached. */
  private void write(AtomicBoolean stop) {
    Random random = new Random(1);
    Unchecked.run(
        () -> {
          try (Connection connection = rig.source.connect();
              Statement sql = connection.createStatement()) {
            while (!stop.get()) {
              sql.execute(
                  List.of(
                          "UPDATE orders SET total = total + 1, customer = id %% 5 WHERE id = %d",
                          "DELETE FROM orders WHERE id = %d",
                          "UPDATE orders SET id = -id WHERE id = %d",
                          "UPDATE orders SET id = id + 9000 WHERE id = %d")
                      .get(random.nextInt(4))
                      .formatted(1 + random.nextInt(9000)));
              Thread.sleep(1);
            }
          }
        });
  }
}
