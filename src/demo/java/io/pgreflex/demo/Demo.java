package io.pgreflex.demo;

import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "pgreflex demo",
    description = "Shows a shop's orders arriving, through a query, in a procedure's table.")
public final class Demo implements Callable<Integer> {
  private static final long POLL_MS = 50;
  // So that the link never scrolls out of sight.
  private static final int TRADES_BETWEEN_LINKS = 10;
  private static final Duration BETWEEN_TRADES = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofMinutes(1);
  private static final String ORDERS =
      "SELECT format('%%5s  %%-10s %%9s  %%s', id, customer, total, status) FROM %s ORDER BY id";

  @Option(
      names = "--seconds",
      paramLabel = "N",
      description = "End after N seconds of trade, and check the target against the source.")
  private @Nullable Integer seconds;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help message and exit.")
  boolean help;

  private final CountDownLatch interrupted = new CountDownLatch(1);
  private int callsShown;

  public static void main(String... arguments) {
    System.exit(new CommandLine(new Demo()).execute(arguments));
  }

  @Override
  public Integer call() throws InterruptedException {
    CompletableFuture<Boolean> cleanedUp = new CompletableFuture<>();
    Runtime.getRuntime()
        .addShutdownHook(
            new Thread(
                () -> {
                  interrupted.countDown();
                  cleanedUp.join();
                }));
    System.out.println("Starting PostgreSQL and pgreflex ...");
    try (DemoSetup stage = new DemoSetup()) {
      return perform(stage) ? 0 : 1;
    } catch (IOException | SQLException e) {
      System.err.println("The demo's PostgreSQL has failed: " + e.getMessage());
      return 1;
    } finally {
      cleanedUp.complete(true);
    }
  }

  private boolean perform(DemoSetup stage) throws SQLException, InterruptedException {
    welcome(stage);
    if (catchUp(stage)) {
      DemoTraffic shop = new DemoTraffic(stage.shop());
      for (int second = 0; (seconds == null || second < seconds) && goesOn(stage); second++) {
        if (second % TRADES_BETWEEN_LINKS == 0) {
          System.out.printf("%nOpen the console: %s%n%n", stage.link());
        }
        shop.trade().forEach(trade -> System.out.println("shop       " + trade));
        Instant next = Instant.now().plus(BETWEEN_TRADES);
        while (Instant.now().isBefore(next) && goesOn(stage)) {
          showCalls(stage);
        }
      }
    }
    boolean agree = catchUp(stage);
    if (agree) {
      List<String> rows = target(stage);
      System.out.printf("%nreporting.big_orders%n%s%n%n", String.join("\n", rows));
      System.out.printf("The target equals the source. Calls made: %d.%n", callsShown);
    } else if (interrupted.getCount() > 0) {
      System.err.println("The target does not equal the source.");
    }
    return agree;
  }

  private static void welcome(DemoSetup stage) {
    System.out.printf(
        """

        A query picks the shop's orders over 500, and procedures in a second database keep the table
        big_orders equal to its result. The config is %1$s.

        Try your own changes from another terminal. Ctrl-C ends the demo and removes its databases.

          psql %2$s -c "INSERT INTO orders (customer, total) VALUES ('You', 999)"
          psql %3$s -c "TABLE big_orders"

        An order for 0 cannot be invoiced, and shows in the console as a dead letter. Allow it, and replay it there.

          psql %2$s -c "INSERT INTO orders (customer, total) VALUES ('You', 0)"
          psql %3$s -c "ALTER TABLE invoices DROP CONSTRAINT positive"

        Or make a trigger of your own in the console, on the table customers.

        """,
        DemoSetup.CONFIG, stage.shop().dsn(), stage.reporting().dsn());
  }

  /** Waits until the procedures' table holds what SQL says that it should. */
  private boolean catchUp(DemoSetup stage) throws SQLException, InterruptedException {
    Instant limit = Instant.now().plus(PATIENCE);
    while (Instant.now().isBefore(limit) && goesOn(stage)) {
      boolean agree =
          target(stage).equals(stage.shop().sql(ORDERS.formatted("orders WHERE total > 500")));
      showCalls(stage);
      if (agree) {
        return true;
      }
    }
    return false;
  }

  private static List<String> target(DemoSetup stage) throws SQLException {
    return stage.reporting().sql(ORDERS.formatted("big_orders"));
  }

  private void showCalls(DemoSetup stage) throws SQLException {
    for (String call :
        stage.reporting().sql("SELECT call FROM calls ORDER BY number OFFSET " + callsShown)) {
      System.out.println("reporting    -> CALL " + call);
      callsShown++;
    }
  }

  /** Pauses a moment, and says whether there is still a host and an audience. */
  private boolean goesOn(DemoSetup stage) throws InterruptedException {
    return !interrupted.await(POLL_MS, TimeUnit.MILLISECONDS) && stage.isRunning();
  }
}
