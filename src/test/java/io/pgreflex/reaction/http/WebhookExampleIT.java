package io.pgreflex.reaction.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Database;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Postgres;
import io.pgreflex.testkit.Webhook;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WebhookExampleIT {
  @Test
  void ordersAreSignedAndALargeOneIsAnnounced() throws Exception {
    Path example = Path.of("examples/webhook").toAbsolutePath();
    String secret = "whsec_" + Base64.getEncoder().encodeToString(new byte[32]);
    try (Database shop = Postgres.shared().newDatabase();
        Webhook hook = new Webhook()) {
      shop.sql(Files.readString(example.resolve("shop.sql")));
      Map<String, String> environment =
          Map.of("SHOP_DSN", shop.dsn(), "WEBHOOK_URL", hook.url(), "WEBHOOK_SECRET", secret);
      try (HostProcess host =
          HostProcess.start(example, environment, HostProcess.LAUNCHER, "run")) {
        host.awaitReady();
        shop.sql("INSERT INTO orders (customer, total) VALUES ('\"Jo\"', 1000)");

        Map<String, Webhook.Received> byUri = new HashMap<>();
        hook.await(2).forEach(request -> byUri.put(request.uri(), request));
        Webhook.Received order = byUri.get("/orders");
        new com.standardwebhooks.Webhook(secret).verify(order.body(), order.headers());
        assertThat(byUri.get("/chat/1").body())
            .isEqualTo("{\"text\": \"\\\"Jo\\\" has ordered for 1000.00\"}");
        assertThat(host.terminate().output()).doesNotContain(secret);
      }
    }
  }
}
