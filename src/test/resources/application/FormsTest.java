package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.micrometer.core.instrument.MeterRegistry;
import io.pgreflex.api.Change;
import io.pgreflex.api.OnChange;
import io.pgreflex.api.Operation;
import io.pgreflex.testing.PendingChanges;
import io.quarkus.narayana.jta.QuarkusTransaction;
import io.quarkus.test.junit.QuarkusTest;
import io.smallrye.mutiny.Uni;
import io.vertx.mutiny.sqlclient.Pool;
import io.vertx.mutiny.sqlclient.SqlConnection;
import io.vertx.mutiny.sqlclient.Tuple;
import jakarta.enterprise.context.RequestScoped;
import jakarta.inject.Inject;
import jakarta.transaction.Transactional;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

/**
 * Each way of writing, with the real transaction manager and pools. Each method fails for orders of
 * its own.
 */
@QuarkusTest
class FormsTest {
  record Placed(long id, int total) {}

  @RequestScoped
  public static class Counter {
    private int calls;

    int next() {
      return ++calls;
    }
  }

  public static class Forms {
    static final List<Integer> CALLS = new CopyOnWriteArrayList<>();
    @Inject DataSource database;
    @Inject Counter counter;

    @OnChange(table = "orders", on = Operation.INSERT, retryAttempts = 1)
    @Transactional
    void hibernate(Placed order) {
      LedgerEntry entry = new LedgerEntry();
      entry.orderId = -order.id();
      // This one is refused only when the session is flushed.
      entry.amount =
          order.total() == 102 ? new BigDecimal("1e60") : BigDecimal.valueOf(order.total());
      entry.persist();
      if (order.total() == 104) {
        QuarkusTransaction.setRollbackOnly();
      }
    }

    @OnChange(table = "orders", on = Operation.INSERT, retryAttempts = 0, timeoutMs = 3000)
    @Transactional
    void jdbc(Placed order) throws Exception {
      note("jdbc", order);
      if (order.total() == 102) {
        throw new Exception("checked");
      }
      if (order.total() == 104) {
        for (long end = System.nanoTime() + 4_000_000_000L; System.nanoTime() < end; ) {
          Thread.yield();
        }
        Thread.interrupted();
        try {
          note("late", order);
        } finally {
          CALLS.add(-1);
        }
      }
    }

    @OnChange(table = "orders", on = Operation.INSERT, retryAttempts = 1)
    Uni<?> reactive(Placed order, SqlConnection connection) {
      return connection
          .preparedQuery("INSERT INTO notes VALUES ('reactive', $1)")
          .execute(Tuple.of(order.total()))
          .call(() -> connection.query("SELECT 1 / (%d - 102)".formatted(order.total())).execute())
          .invoke(() -> assertTrue(order.total() != 104));
    }

    @OnChange(table = "orders", on = Operation.INSERT)
    CompletionStage<?> later(Change change) {
      int calls = counter.next();
      return CompletableFuture.runAsync(() -> CALLS.add(calls));
    }

    private void note(String form, Placed order) throws SQLException {
      try (var connection = database.getConnection();
          var statement = connection.createStatement()) {
        statement.execute("INSERT INTO notes VALUES ('%s', %d)".formatted(form, order.total()));
      }
    }
  }

  @Inject Pool pool;
  @Inject PendingChanges changes;
  @Inject MeterRegistry meters;

  @Test
  void aFailingCallRollsBackOnlyItself() throws InterruptedException {
    rows("INSERT INTO orders (id, total) SELECT 1000 + i, i FROM generate_series(101, 105) i");

    changes.awaitHandled();
    while (!Forms.CALLS.contains(-1) || meters.find("pgreflex.state").gauges().isEmpty()) {
      Thread.sleep(50);
    }

    assertEquals(
        List.of("101", "103", "105"),
        rows("SELECT amount::int::text FROM ledger WHERE orderId < -1000 ORDER BY 1"));
    assertEquals(
        List.of("jdbc 101 103 105", "reactive 101 103 105"),
        rows(
            "SELECT form || ' ' || string_agg(total::text, ' ' ORDER BY total) FROM notes WHERE total > 100 GROUP BY form ORDER BY 1"));
    assertEquals(List.of(-1, 1), Forms.CALLS.stream().distinct().sorted().toList());
  }

  private List<String> rows(String sql) {
    List<String> rows = new ArrayList<>();
    pool.query(sql).executeAndAwait().forEach(row -> rows.add(row.getString(0)));
    return rows;
  }
}
