package io.pgreflex;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.host.run.Host;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Example;
import io.pgreflex.testkit.TestWebhook;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Connection;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.Collectors;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.PGConnection;
import org.postgresql.PGNotification;

/** The examples that need no process of their own. The cache's is with its reaction. */
class ExamplesTest {
  @Test
  void aReportFollowsBothTablesOfAJoin() {
    String report = "SELECT name, orders, spend FROM reports.spend ORDER BY id";
    try (Example example = new Example("reporting");
        Host host = example.start()) {
      example.database.awaitRows(report, "Ada|2|150.50");
      example.database.sql(
          "INSERT INTO orders (customer_id, total) VALUES (2, 75)",
          "UPDATE customers SET name = 'Ada L.' WHERE id = 1",
          "DELETE FROM orders WHERE id = 1");
      example.database.awaitRows(report, "Ada L.|1|30.50", "Grace|1|75.00");
      assertThat(host.failure()).isNotDone();
    }
  }

  @Test
  void onlyNewOrdersAreSentSignedAndALargeOneIsAnnounced() throws Exception {
    String secret = "whsec_" + Base64.getEncoder().encodeToString(new byte[32]);
    try (Example example = new Example("webhook");
        TestWebhook hook = new TestWebhook()) {
      example.environment.putAll(Map.of("WEBHOOK_URL", hook.url(), "WEBHOOK_SECRET", secret));
      try (Host host = example.start()) {
        // All three have one key, so they keep their order.
        example.database.sql(
            "INSERT INTO orders (customer, total) VALUES ('Ada', 1)",
            "DELETE FROM orders",
            "INSERT INTO orders OVERRIDING SYSTEM VALUE VALUES (1, '\"Jo\"', 1000)");

        Map<String, List<TestWebhook.Received>> byUri =
            hook.await(3).stream().collect(Collectors.groupingBy(TestWebhook.Received::uri));
        assertThat(byUri.get("/orders")).hasSize(2);
        for (TestWebhook.Received order : byUri.get("/orders")) {
          new com.standardwebhooks.Webhook(secret).verify(order.body(), order.headers());
          assertThat(order.body()).contains("\"insert\"");
        }
        assertThat(byUri.get("/chat/1").get(0).body())
            .isEqualTo("{\"text\": \"\\\"Jo\\\" has ordered for 1000.00\"}");
        assertThat(host.failure()).isNotDone();
      }
    }
  }

  @Test
  void theHandlerCompilesAndGreetsANewUser(@TempDir Path classes) throws Exception {
    Queue<String> greetings = new LinkedBlockingQueue<>();
    var log = java.util.logging.Logger.getLogger("app.Welcome");
    log.setFilter(line -> greetings.add(line.getMessage()));
    try (Example example = new Example("handler");
        URLClassLoader loader = new URLClassLoader(new URL[] {classes.toUri().toURL()})) {
      String source = example.folder.resolve("src/main/java/app/Welcome.java").toString();
      String[] call = {"-proc:none", "-d", classes.toString(), source};
      assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, call)).isZero();
      Object handler = loader.loadClass("app.Welcome").getConstructor().newInstance();

      try (Host host = example.start(Map.of("welcome", handler)::get)) {
        example.database.sql("INSERT INTO users (full_name, email) VALUES ('Ada', 'a@b.c')");
        Eventually.holds(() -> assertThat(greetings.peek()).startsWith("Welcome, Ada <a@b.c>!"));
        assertThat(host.failure()).isNotDone();
      }
    } finally {
      log.setFilter(null);
    }
  }

  @Test
  void notificationsAreFilteredKeptAndPassedOn() throws Exception {
    try (Example example = new Example("listen");
        Host host = example.start();
        Connection pager = example.database.connect()) {
      pager.createStatement().execute("LISTEN pager");
      example.database.sql(
          "NOTIFY alerts, '{\"host\": \"db0\", \"level\": 1}'",
          "NOTIFY alerts, '{\"host\": \"db1\", \"level\": 4}'");
      assertThat(pager.unwrap(PGConnection.class).getNotifications(60_000))
          .extracting(PGNotification::getParameter)
          .containsExactly("db1 needs attention");
      assertThat(example.database.rows("SELECT host, level FROM incidents"))
          .containsExactly("db1|4");
      assertThat(host.failure()).isNotDone();
    }
  }
}
