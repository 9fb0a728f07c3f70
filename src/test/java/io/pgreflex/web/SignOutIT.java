package io.pgreflex.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.HostProcess;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.TargetFaults;
import io.pgreflex.testkit.TargetFaults.Mode;
import io.pgreflex.testkit.TestHost;
import io.pgreflex.testkit.Unchecked;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class SignOutIT {
  private static final String TOKEN = "0123456789abcdef0123";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final TestHost rig = TestHost.withItems();
  private final TargetFaults store = new TargetFaults();
  private final String dsn = store.relayTo(rig.source);

  @AfterEach
  void close() {
    store.close();
    rig.close();
  }

  @Test
  @Tag("long")
  void signingOutEndsTheSessionOnEveryHostAlsoOnOneThatStartsLaterOrWhileTheStoreIsDown() {
    int first = Ports.free();
    int second = Ports.free();
    try (HostProcess one = start(first)) {
      String left = signIn(first);
      String kept = signIn(first);
      String unseen = signIn(first);
      assertThat(status(first, left)).isEqualTo(200);
      signOut(first, left);
      assertThat(status(first, left)).isEqualTo(401);

      try (HostProcess two = start(second)) {
        assertThat(status(second, left)).isEqualTo(401);
        String both = signIn(second);
        assertThat(status(first, both)).isEqualTo(200);
        signOut(first, both);
        assertThat(status(second, both)).isEqualTo(401);
        assertThat(status(second, kept)).isEqualTo(200);

        store.set(Mode.REFUSE);
        assertThat(status(second, kept)).isEqualTo(200);
        assertThat(status(second, unseen)).isEqualTo(401);
        signOut(first, kept);
        assertThat(status(first, kept)).isEqualTo(401);
        store.set(Mode.HEALTHY);
        Eventually.holds(() -> assertThat(status(second, kept)).isEqualTo(401));
        assertThat(status(second, unseen)).isEqualTo(200);
      }
    }
  }

  private HostProcess start(int port) {
    Map<String, String> variables = Map.of("SOURCE", dsn, "PORT", "" + port);
    return HostProcess.run(TestHost.SHOP + "adminToken: " + TOKEN, variables)
        .awaitOutput("The console is at");
  }

  private static String signIn(int port) {
    HttpResponse<?> answer = send(request(port, "/console/enter?token=" + TOKEN, ""));
    return answer.headers().firstValue("Set-Cookie").orElseThrow().split("[=;]", -1)[1];
  }

  private static void signOut(int port, String cookie) {
    var request =
        request(port, "/console/leave", cookie)
            .header(TokenGuard.CSRF_HEADER, new SessionCookies(TOKEN).csrf(cookie))
            .POST(HttpRequest.BodyPublishers.noBody());
    assertThat(send(request).statusCode()).isEqualTo(204);
  }

  private static int status(int port, String cookie) {
    return send(request(port, "/api/v1/export", cookie)).statusCode();
  }

  private static HttpRequest.Builder request(int port, String path, String cookie) {
    return HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + path))
        .header("Cookie", "pgreflex-" + port + "=" + cookie);
  }

  private static HttpResponse<?> send(HttpRequest.Builder request) {
    return Unchecked.get(() -> HTTP.send(request.build(), HttpResponse.BodyHandlers.discarding()));
  }
}
