package io.pgreflex.backfill;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/**
 * A source whose rows are written while they are read. Each version of a row has a number of its
 * own and names the version before it, so that a follower's history can be checked.
 */
final class ChangingRows implements AutoCloseable {
  static final int ROWS = 1500;
  private static final int WRITERS = 2;
  // They sort otherwise in this collation than by their bytes.
  private static final List<String> REGIONS = List.of("a", "B", "\u00e4", "Z", "b");

  private final TestDatabase source;
  private final List<Thread> writers = new ArrayList<>();
  private volatile boolean writing;

  ChangingRows(TestDatabase source) {
    this.source = source;
    source.sql(
        """
        CREATE SEQUENCE versions;
        CREATE TABLE owners AS SELECT i AS id, 'owner ' || i AS name FROM generate_series(0, 49) i;
        ALTER TABLE owners ADD PRIMARY KEY (id);
        CREATE TABLE things (
          id int, region text COLLATE "en-x-icu", owner int, version bigint DEFAULT nextval('versions'),
          previous bigint, large text, PRIMARY KEY (region, id)) PARTITION BY RANGE (id);
        CREATE TABLE low PARTITION OF things FOR VALUES FROM (MINVALUE) TO (1000);
        CREATE TABLE high PARTITION OF things FOR VALUES FROM (1000) TO (MAXVALUE);
        ALTER TABLE things ALTER large SET STORAGE EXTERNAL;
        CREATE TABLE tags AS SELECT i %% 40 AS n FROM generate_series(1, 400) i;
        ALTER TABLE tags REPLICA IDENTITY FULL;

        -- The versions that were deleted, or that left their key.
        CREATE TABLE ended (version bigint);
        CREATE FUNCTION witness() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          IF tg_op = 'DELETE' OR (new.region, new.id) <> (old.region, old.id) THEN
            INSERT INTO ended VALUES (old.version);
          END IF;
          IF tg_op = 'DELETE' THEN RETURN old; END IF;
          new.previous := old.version;
          new.version := nextval('versions');
          RETURN new;
        END $$;
        CREATE TRIGGER witness BEFORE UPDATE OR DELETE ON things FOR EACH ROW EXECUTE FUNCTION witness();

        INSERT INTO things (id, region, owner, large)
        SELECT i, ('{%s}'::text[])[1 + i %% 5], i %% 50, repeat('x', 3000 * (i %% 3 / 2) + 1)
        FROM generate_series(1, %d) i;
        """
            .formatted(String.join(",", REGIONS), ROWS));
  }

  void start(long seed) {
    writing = true;
    for (int i = 0; i < WRITERS; i++) {
      Random random = new Random(seed + i);
      writers.add(new Thread(() -> Unchecked.run(() -> write(random))));
    }
    writers.forEach(Thread::start);
  }

  /**
   * Commits a change of many rows, which reaches the log but stays invisible until the result is
   * closed. The server must name a synchronous standby that does not exist.
   */
  AutoCloseable holdBackCommit() {
    var commit =
        CompletableFuture.runAsync(
            () ->
                source.sql(
                    "SET synchronous_commit = on; UPDATE things SET owner = 7 WHERE (region, id) IN (SELECT region, id FROM things WHERE id % 20 = 3 FOR UPDATE SKIP LOCKED)"));
    String held = " FROM pg_stat_activity WHERE wait_event = 'SyncRep'";
    source.awaitRows("SELECT count(*)" + held, "1");
    return () -> {
      source.sql("SELECT pg_cancel_backend(pid)" + held);
      commit.join();
    };
  }

  @Override
  public void close() {
    writing = false;
    writers.forEach(writer -> Unchecked.run(writer::join));
  }

  private void write(Random random) throws SQLException {
    try (Connection connection = source.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("SET lock_timeout = '20ms'");
      while (writing) {
        try {
          statement.execute(change(random) + "; SELECT pg_sleep(0.01);" + change(random));
        } catch (SQLException conflict) {
          assertThat(conflict.getSQLState()).isIn("55P03", "23505", "40001");
        }
      }
    }
  }

  private static String change(Random random) {
    int id = random.nextInt(ROWS + 200);
    String region = REGIONS.get(random.nextInt(REGIONS.size()));
    int n = random.nextInt(50);
    return switch (random.nextInt(10)) {
      case 0 -> "DELETE FROM things WHERE id = " + id;
      case 1 ->
          "INSERT INTO things (id, region, owner, large) VALUES (%d, '%s', %d, repeat('y', 3001))"
              .formatted(id, region, n);
      case 2, 3, 4 -> "UPDATE things SET region = '%s' WHERE id = %d".formatted(region, id);
      case 5 -> "UPDATE things SET id = %d WHERE id = %d".formatted(random.nextInt(ROWS + 200), id);
      case 6 -> "UPDATE owners SET name = 'owner %d' WHERE id = %d".formatted(id, n);
      case 7 ->
          "INSERT INTO tags VALUES (%d); DELETE FROM tags WHERE ctid = (SELECT ctid FROM tags WHERE n = %d LIMIT 1)"
              .formatted(n, id % 50);
      default -> "UPDATE things SET owner = %d WHERE id = %d".formatted(n, id);
    };
  }
}
