package io.pgreflex.reaction.valkey;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Ports;
import io.pgreflex.testkit.Programs;
import io.pgreflex.testkit.TestCertificate;
import io.pgreflex.testkit.Unchecked;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A server of a test's own, reached through a client that is not ours. */
public final class TestValkey implements AutoCloseable {
  private static final String PASSWORD = "s3cret:#+1";

  private final String server = Programs.require("redis-server").toString();
  private final String client = Programs.require("redis-cli").toString();
  private final String port = String.valueOf(Ports.free());
  // Holds the snapshot that SAVE makes, which the next start loads.
  private final Path folder =
      Unchecked.get(() -> Files.createTempDirectory(Path.of("target"), "valkey"));
  private Process process;

  public TestValkey() {
    start();
  }

  public String url() {
    return "redis://:s3cret%3A%23+1@127.0.0.1:" + port;
  }

  int port() {
    return Integer.parseInt(port);
  }

  void start() {
    var command =
        new ProcessBuilder(
            server,
            "--bind",
            "127.0.0.1",
            "--port",
            port,
            "--save",
            "",
            "--dir",
            folder.toString(),
            "--requirepass",
            PASSWORD);
    process = Unchecked.get(command.redirectOutput(Redirect.DISCARD)::start);
    await(List.of("PING"), "PONG");
  }

  /** Makes it a replica. */
  void follow(TestValkey primary) {
    run("CONFIG", "SET", "masterauth", PASSWORD);
    run("REPLICAOF", "127.0.0.1", primary.port);
  }

  /** Opens a second port, for TLS, and returns its URL. */
  String enableTls(TestCertificate certificate) throws IOException {
    Path key =
        Files.writeString(certificate.file().resolveSibling("key.pem"), certificate.privateKey());
    String secure = String.valueOf(Ports.free());
    assertThat(
            run(
                "CONFIG",
                "SET",
                "tls-cert-file",
                certificate.file().toString(),
                "tls-key-file",
                key.toString(),
                "tls-auth-clients",
                "no",
                "tls-port",
                secure))
        .containsExactly("OK");
    return url().replace("redis:", "rediss:").replace(":" + port, ":" + secure);
  }

  /** The lines of the answer. Nil is an empty one. */
  public List<String> run(String... command) {
    List<String> line = new ArrayList<>(List.of(client, "-h", "127.0.0.1", "-p", port, "--raw"));
    line.addAll(List.of(command));
    ProcessBuilder builder = new ProcessBuilder(line).redirectErrorStream(true);
    builder.environment().put("REDISCLI_AUTH", PASSWORD);
    return Unchecked.get(
        () -> new String(builder.start().getInputStream().readAllBytes(), UTF_8).lines().toList());
  }

  void await(List<String> command, String... lines) {
    Eventually.holds(() -> assertThat(run(command.toArray(String[]::new))).containsExactly(lines));
  }

  /** Waits until these are all the entries but the counts of commits, each as "key=value". */
  public void awaitEntries(String... entries) {
    String all =
        "local r = {} for i, k in ipairs(redis.call('KEYS', '*')) do r[i] = k .. '=' .. redis.call('GET', k) end return r";
    Eventually.holds(
        () ->
            assertThat(
                    run("EVAL", all, "0").stream()
                        .filter(line -> !line.isEmpty() && !line.contains("pgreflex:commits:")))
                .containsExactlyInAnyOrder(entries));
  }

  @Override
  public void close() {
    Unchecked.run(() -> process.destroyForcibly().waitFor());
  }
}
