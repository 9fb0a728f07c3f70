package io.pgreflex.faults;

import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * Writers that change a table of accounts, and the source's own record of what they committed. Each
 * transaction changes an account at most once, and each change has a version of its own.
 */
final class AccountWriters implements AutoCloseable {
  private static final int WRITERS = 3;
  private static final int ACCOUNTS = 200;

  private final TestDatabase source;
  private final List<Thread> writers = new ArrayList<>();
  // Not a sequence, which a restore would set back.
  private final AtomicLong versions = new AtomicLong();
  private volatile boolean writing;

  AccountWriters(TestDatabase source) {
    this.source = source;
    source.sql(
        """
        CREATE TABLE accounts (id int PRIMARY KEY, version bigint NOT NULL, balance numeric NOT NULL);
        CREATE TABLE truth (seq bigserial, op text, id int, version bigint, tx xid8);
        CREATE FUNCTION witness() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
          INSERT INTO truth VALUES (DEFAULT, tg_op, coalesce(new.id, old.id), new.version, pg_current_xact_id());
          RETURN NULL;
        END $$;
        CREATE TRIGGER witness AFTER INSERT OR UPDATE OR DELETE ON accounts
          FOR EACH ROW EXECUTE FUNCTION witness();
        """);
  }

  void start(long seed) {
    writing = true;
    for (int i = 0; i < WRITERS; i++) {
      Random random = new Random(seed + i);
      Thread writer = new Thread(() -> write(random));
      writers.add(writer);
      writer.start();
    }
  }

  void stop() {
    writing = false;
    writers.forEach(writer -> Unchecked.run(writer::join));
    writers.clear();
  }

  long latestVersion() {
    return versions.get();
  }

  /** Makes one change that no writer makes, and returns its version. */
  long writeSentinel() {
    long version = versions.incrementAndGet();
    source.sql(
        "INSERT INTO accounts VALUES (%d, %d, 0) ON CONFLICT (id) DO UPDATE SET version = excluded.version"
            .formatted(ACCOUNTS, version));
    return version;
  }

  @Override
  public void close() {
    stop();
  }

  private void write(Random random) {
    while (writing) {
      try (Connection connection = source.connect();
          Statement statement = connection.createStatement()) {
        while (writing) {
          statement.execute(transaction(random));
        }
      } catch (SQLException serverIsDown) {
        LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
      }
    }
  }

  /** It pauses between its changes, so that transactions overlap and commit out of order. */
  private String transaction(Random random) {
    StringBuilder sql = new StringBuilder("BEGIN;");
    for (int id : random.ints(1 + random.nextInt(5), 0, ACCOUNTS).sorted().distinct().toArray()) {
      sql.append(
          random.nextInt(10) == 0
              ? "DELETE FROM accounts WHERE id = %d;".formatted(id)
              : """
                INSERT INTO accounts VALUES (%d, %d, %d.25) ON CONFLICT (id)
                DO UPDATE SET version = excluded.version, balance = accounts.balance + excluded.balance;
                """
                  .formatted(id, versions.incrementAndGet(), random.nextInt(100)));
      sql.append("SELECT pg_sleep(0.00").append(random.nextInt(10)).append(");");
    }
    return sql.append(random.nextInt(20) == 0 ? "ROLLBACK" : "COMMIT").toString();
  }
}
