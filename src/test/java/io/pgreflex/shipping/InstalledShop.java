package io.pgreflex.shipping;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.TestDatabase;
import io.pgreflex.testkit.TestPostgres;
import io.pgreflex.testkit.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The main job, examples/shop, as one installed copy of pgreflex runs it. */
final class InstalledShop implements AutoCloseable {
  static final String TOKEN = "a-token-for-the-shop";

  final TestDatabase source = TestPostgres.shared().newDatabase();
  final TestDatabase target = TestPostgres.shared().newDatabase();
  private final Path program;
  private final Path example;

  InstalledShop(Path program, Path home) {
    this.program = program;
    example = home.resolve("examples/shop");
    source.sql(Unchecked.get(() -> Files.readString(example.resolve("shop.sql"))));
    target.sql(Unchecked.get(() -> Files.readString(example.resolve("reporting.sql"))));
  }

  HostProcess start(Map<String, String> more, String... arguments) {
    Map<String, String> environment = new HashMap<>(more);
    environment.put("SHOP_DSN", source.dsn());
    environment.put("REPORTING_DSN", target.dsn());
    environment.put("ADMIN_TOKEN", TOKEN);
    Stream<String> command = Stream.concat(Stream.of(program.toString()), Stream.of(arguments));
    return HostProcess.start(example, environment, command.toArray(String[]::new));
  }

  /** Runs a command that must succeed, and returns its output. */
  String command(String... arguments) {
    HostProcess.Outcome outcome = start(Map.of(), arguments).outcome();
    assertThat(outcome.exitCode()).as(outcome.output()).isZero();
    return outcome.output();
  }

  /** Inserts, updates and deletes, and waits for the procedures' table to follow. */
  void trade() {
    source.sql(
        "INSERT INTO orders (customer, total) VALUES ('Zoë', 900.10), ('Linus', 501)",
        "UPDATE orders SET status = 'paid' WHERE customer = 'Zoë'",
        "DELETE FROM orders WHERE customer = 'Linus'");
    String rows = "SELECT (id, customer, total, status)::text FROM %s ORDER BY id";
    List<String> expected = source.rows(rows.formatted("orders WHERE total > 500"));
    target.awaitRows(rows.formatted("big_orders"), expected.toArray(String[]::new));
  }

  /** Runs the host through one trade, and returns all that it printed. */
  String runOnce(Map<String, String> environment) {
    try (HostProcess host = start(environment, "run").awaitReady()) {
      trade();
      HostProcess.Outcome outcome = host.terminate();
      assertThat(outcome.exitCode()).as(outcome.output()).isZero();
      return outcome.output();
    }
  }

  @Override
  public void close() {
    source.close();
    target.close();
  }
}
