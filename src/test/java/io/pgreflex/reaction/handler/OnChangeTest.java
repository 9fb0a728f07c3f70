package io.pgreflex.reaction.handler;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Change;
import io.pgreflex.api.OnChange;
import io.pgreflex.api.Operation;
import io.pgreflex.api.Transaction;
import io.pgreflex.host.admin.StatusRow;
import io.pgreflex.host.orphan.Orphan;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Unchecked;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@SuppressWarnings({"UnusedMethod", "UnusedVariable"})
class OnChangeTest {
  record Order(int id, BigDecimal total) {}

  record Key(int id) {}

  private final MethodHost app = new MethodHost();
  private final List<String> calls = new CopyOnWriteArrayList<>();

  @AfterEach
  void close() {
    app.close();
  }

  @Test
  void eachFormGetsWhatItFollows() {
    class Forms {
      @OnChange(table = "orders")
      void one(Order order) {
        calls.add("one " + order.total());
      }

      @OnChange(
          table = "orders",
          on = {Operation.INSERT, Operation.UPDATE, Operation.DELETE})
      void two(Key old, Order now, Change change) {
        calls.add(
            "two "
                + change.operation()
                + " "
                + (old == null ? "-" : old.id())
                + " "
                + (now == null ? "-" : now.total()));
      }

      @OnChange(table = "public.users")
      void change(Change change) {
        calls.add("change " + change.operation());
      }

      @OnChange(
          table = {"orders", "users"},
          on = Operation.INSERT)
      void all(Transaction transaction) {
        calls.add("all " + transaction.stream().map(Change::table).toList());
      }

      @OnChange(table = "users", backfill = true)
      void many(List<Key> users) {
        users.forEach(user -> calls.add("many " + user.id()));
      }

      @OnChange(query = "MATCH (o:orders) WHERE o.total > 5 RETURN o.id", on = Operation.DELETE)
      void left(Key order) {
        calls.add("left " + order.id());
      }
    }
    app.database.sql("INSERT INTO users VALUES (1)");
    app.start(new Forms());

    app.handle(
        "INSERT INTO orders VALUES (7, 9); INSERT INTO users VALUES (2)",
        "UPDATE orders SET total = 2",
        "DELETE FROM orders",
        "TRUNCATE users");

    assertThat(calls)
        .containsExactlyInAnyOrder(
            "one 9",
            "one 2",
            "two INSERT - 9",
            "two UPDATE 7 2",
            "two DELETE 7 -",
            "change INSERT",
            "change TRUNCATE",
            "all [orders, users]",
            "many 1",
            "many 2",
            "left 7");
  }

  @Test
  @Tag("long")
  void aBackfillGivesNothingToAMethodThatTakesNoInserts() {
    class Deletes {
      @OnChange(table = "users", on = Operation.DELETE)
      void call(Key user) {
        calls.add("deleted " + user.id());
      }
    }
    app.database.sql("INSERT INTO users VALUES (1), (2)");

    app.start(new Deletes()).admin().backfills("Deletes.call", List.of()).start(null);
    app.database.awaitRows("SELECT state FROM pgreflex.backfills", "DONE");
    app.handle("DELETE FROM users WHERE id = 2");

    assertThat(calls).containsExactly("deleted 2");
  }

  @Test
  void aWrongTableOrColumnFailsTheStart() {
    record Misspelt(int id, BigDecimal totl) {}
    class Table {
      @OnChange(table = "order")
      void call(Order order) {}
    }
    class Column {
      @OnChange(table = "orders")
      void call(Misspelt order) {}
    }
    class Old {
      @OnChange(table = "orders")
      void call(Order old, Order now) {}
    }
    class Keyless {
      @OnChange(table = "ledger")
      void call(Key entry) {}
    }

    assertThatThrownBy(() -> app.start(new Table()))
        .hasMessageContainingAll("no table public.order", "orders?");
    assertThatThrownBy(() -> app.start(new Column()))
        .hasMessageContainingAll("Column.call", "Did you mean total?");
    assertThatThrownBy(() -> app.start(new Old()))
        .hasMessageContainingAll("Old.call", "reads total", "REPLICA IDENTITY FULL");
    assertThatThrownBy(() -> app.start(new Keyless()))
        .hasMessageContainingAll("Keyless.call", "ledger");
  }

  @Test
  void methodsThatAreRenamedMovedOrDeletedLoseAndRepeatNothing() {
    class Before {
      @OnChange(table = "orders")
      void book(Key order) {
        calls.add("book " + order.id());
      }

      @OnChange(table = "orders")
      void mail(Key order) {
        calls.add("mail " + order.id());
      }

      @OnChange(query = "MATCH (o:orders) RETURN o.id")
      void count(Key order) {
        calls.add("count " + order.id());
      }

      @OnChange(table = "users")
      void deleted(Key user) {}
    }
    class After {
      @OnChange(table = "orders")
      void post(Key order) {
        calls.add("book " + order.id());
      }

      @OnChange(table = "orders")
      void mail(Key order) {
        calls.add("mail " + order.id());
      }

      @OnChange(query = "MATCH (o:orders) RETURN o.id")
      void tally(Key order) {
        calls.add("count " + order.id());
      }
    }
    app.start(new Before()).handle("INSERT INTO orders VALUES (1)").stop();
    String lineages = "SELECT lineage FROM pgreflex.reactions";
    List<String> before = app.database.sql("INSERT INTO orders VALUES (2)").rows(lineages);

    app.start(new After()).handle("INSERT INTO orders VALUES (3)");

    assertThat(calls)
        .containsExactlyInAnyOrder(
            "book 1", "book 2", "book 3", "mail 1", "mail 2", "mail 3", "count 1", "count 2",
            "count 3");
    assertThat(app.database.rows(lineages)).containsExactlyInAnyOrderElementsOf(before);
    assertThat(app.admin().orphans()).extracting(Orphan::id).containsExactly("Before.deleted");

    app.start(new Before()).handle();
    assertThat(app.admin().status())
        .filteredOn(row -> row.missedChanges() != null)
        .extracting(StatusRow::id)
        .containsExactly("Before.deleted");
  }

  @Test
  void aFailingCallRollsBackOnlyItself() {
    class Booking {
      @OnChange(table = "orders", retryAttempts = 0, timeoutMs = 2000)
      void book(Key order) throws SQLException {
        MethodHost.write("INSERT INTO ledger VALUES (" + order.id() + ")");
        switch (order.id()) {
          case 2 -> throw new IllegalStateException("thrown");
          case 4 -> MethodHost.write("INSERT INTO notes VALUES (-1)");
          case 6 ->
              assertThatThrownBy(() -> MethodHost.write("SELECT 1 / 0"))
                  .isInstanceOf(SQLException.class);
          case 8 -> MethodHost.write("SELECT pg_sleep(600)");
          default -> {}
        }
      }
    }
    app.database.sql("CREATE TABLE notes (id int REFERENCES users DEFERRABLE INITIALLY DEFERRED)");
    app.transactional = true;

    app.start(new Booking()).handle("INSERT INTO orders SELECT generate_series(1, 9)");

    assertThat(app.database.rows("SELECT id FROM ledger ORDER BY 1"))
        .containsExactly("1", "3", "5", "7", "9");
    assertThat(app.database.rows("SELECT count(DISTINCT xmin::text) FROM ledger"))
        .containsExactly("1");
    assertThat(app.database.rows("SELECT count(*) FROM pgreflex.dead_letters"))
        .containsExactly("4");
    Eventually.holds(() -> assertThat(app.connections.availablePermits()).isEqualTo(2));
  }

  @Test
  void aCallDoesNotGetTheSettingsOfAnother() {
    class Booking {
      @OnChange(table = "orders")
      void book(Key order) throws SQLException {
        switch (order.id()) {
          case 2, 5 -> MethodHost.write("SET LOCAL app.clerk = 'it''s'");
          case 3 ->
              MethodHost.write(
                  "SET LOCAL TimeZone = 'Asia/Tokyo'; SET LOCAL ROLE pg_write_all_data");
          default -> {}
        }
        MethodHost.write("INSERT INTO ledger VALUES (" + order.id() + ")");
      }
    }
    app.database.sql(
        "ALTER TABLE ledger ADD note text DEFAULT concat(current_setting('app.clerk', true), nullif(current_setting('role'), 'none'), current_setting('TimeZone') = 'Asia/Tokyo')");
    app.transactional = true;
    app.start(new Booking())
        .handle("INSERT INTO orders SELECT generate_series(1, 4)")
        .handle("INSERT INTO orders VALUES (5), (6)");
    assertThat(app.database.rows("SELECT note FROM ledger ORDER BY id"))
        .containsExactly("f", "it'sf", "pg_write_all_datat", "f", "it'sf", "f");
  }

  @Test
  void anEntryOfTheFileAddsToTheAnnotation() {
    class Billing {
      @OnChange(table = "orders", concurrency = 2, retryAttempts = 1)
      void book(Key order) {}
    }
    app.yaml = "reactions: [{id: Billing.book, retryAttempts: 5}]";

    assertThat(app.start(new Billing()).admin().config().reactions())
        .singleElement()
        .extracting(each -> each.options().sinks(), each -> each.options().retries())
        .containsExactly(2, 5);
  }

  @Test
  @Tag("long")
  void theApplicationWinsADeadlock() throws SQLException {
    CountDownLatch locked = new CountDownLatch(1);
    class Slow {
      @OnChange(table = "orders")
      void count(Key order) throws SQLException {
        MethodHost.write(
            order.id() == 2
                ? "SELECT pg_sleep(0.9)"
                : "UPDATE ledger SET id = id WHERE id = " + order.id());
        locked.countDown();
      }
    }
    app.transactional = true;
    app.database.sql("INSERT INTO ledger VALUES (1), (3)");
    app.start(new Slow());

    try (Connection application = app.database.connect();
        Statement statement = application.createStatement()) {
      statement.execute("BEGIN; UPDATE ledger SET id = id WHERE id = 3");
      app.database.sql("INSERT INTO orders SELECT generate_series(1, 3)");
      Unchecked.run(locked::await);
      statement.execute("UPDATE ledger SET id = -1 WHERE id = 1; COMMIT");
    }

    assertThat(
            app.handle()
                .database
                .rows("SELECT min(id), (SELECT count(*) FROM pgreflex.dead_letters) FROM ledger"))
        .containsExactly("-1|0");
  }

  @Test
  void aMethodBecomesExactlyOnceAndBackWithoutAGap() {
    class Counting {
      @OnChange(table = "orders")
      void count(Key order) {
        calls.add("" + order.id());
      }
    }
    for (int id = 1; id <= 4; id++) {
      app.transactional = id % 2 == 0;
      app.start(new Counting()).handle("INSERT INTO orders VALUES (" + id + ")");
    }

    assertThat(calls).containsExactly("1", "2", "3", "4");
    assertThat(app.admin().status()).allMatch(row -> row.missedChanges() == null);
  }

  @Test
  @Tag("long")
  void eachFormIsRetriedWithinItsTransactionAndSparedItsOwnWrites() {
    Set<String> failed = ConcurrentHashMap.newKeySet();
    class Forms {
      @OnChange(table = "orders")
      void many(List<Key> orders) throws SQLException {
        for (Key order : orders) {
          book("many", order.id());
        }
      }

      @OnChange(table = "orders")
      void all(Transaction transaction) throws SQLException {
        for (Change change : transaction) {
          book("all", change.row().getInt("id"));
        }
      }

      @OnChange(table = "users", ignoreOwnWrites = true)
      void own(Key user) throws SQLException {
        MethodHost.write("INSERT INTO users VALUES (" + (user.id() + 1) + ")");
      }

      private void book(String form, int id) throws SQLException {
        MethodHost.write("INSERT INTO ledger VALUES (" + id + ")");
        if (id == 13 || (id % 20 == 0 && failed.add(form + id))) {
          throw new IllegalStateException("refusing " + id);
        }
      }
    }
    app.transactional = true;

    app.start(new Forms())
        .handle(
            "DO $$ BEGIN FOR i IN 3..11 LOOP INSERT INTO orders SELECT generate_series(5 * i + 1, 5 * i + 5); COMMIT; END LOOP; END $$",
            "INSERT INTO users VALUES (1)")
        .handle("INSERT INTO orders SELECT generate_series(1, 15)");

    assertThat(app.database.rows("SELECT count(*), count(DISTINCT id) FROM ledger"))
        .containsExactly("118|59");
    assertThat(app.database.rows("TABLE users")).containsExactly("1", "2");
  }
}
