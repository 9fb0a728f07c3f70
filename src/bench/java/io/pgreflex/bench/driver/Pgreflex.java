package io.pgreflex.bench.driver;

import java.io.IOException;
import java.net.ConnectException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.Map;

/**
 * The packaged product, started by its launcher.
 *
 * @param project the folder whose package it runs
 * @param extra the variables that only this config has
 * @param warmUp what its first start waits for, besides being ready
 */
record Pgreflex(Path config, Path project, Map<String, Object> extra, WarmUp warmUp, Finish finish)
    implements Contender {

  private static final Path LAUNCHER = Benchmark.ROOT.resolve("pgreflex");
  private static final Path BENCH = Benchmark.ROOT.resolve("src/bench");

  interface WarmUp {
    void await(Running host, Stage stage) throws Exception;
  }

  static Pgreflex stock(String config, Finish finish) {
    return new Pgreflex(config(config), Benchmark.ROOT, Map.of(), (host, stage) -> {}, finish);
  }

  static Pgreflex withHandlers(String config) {
    return packaged("handlers", config);
  }

  static Pgreflex packaged(String project, String config) {
    return new Pgreflex(
        config(config), BENCH.resolve(project), Map.of(), (host, stage) -> {}, Finish::tally);
  }

  /** It has no config, and ignores the launcher's arguments. */
  static Pgreflex application(Finish finish) {
    return packaged("application", "none").until(finish);
  }

  static Path config(String name) {
    return BENCH.resolve("configs/" + name + ".yaml");
  }

  Pgreflex reading(Path other) {
    return new Pgreflex(other, project, extra, warmUp, finish);
  }

  Pgreflex warmedBy(WarmUp other) {
    return new Pgreflex(config, project, extra, other, finish);
  }

  Pgreflex until(Finish other) {
    return new Pgreflex(config, project, extra, warmUp, other);
  }

  Pgreflex concurrency(int sinks) {
    return with("BENCH_CONCURRENCY", sinks);
  }

  Pgreflex with(String variable, Object value) {
    Map<String, Object> more = new HashMap<>(extra);
    more.put(variable, value);
    return new Pgreflex(config, project, more, warmUp, finish);
  }

  @Override
  public String name() {
    return "pgreflex";
  }

  @Override
  public void createSlot(Stage stage) throws Exception {
    try (Child first = start(stage, Long.MAX_VALUE)) {
      awaitReady(first, stage);
      warmUp.await(first, stage);
    }
  }

  @Override
  public Child start(Stage stage, long rows) throws IOException {
    Map<String, Object> variables = new HashMap<>(extra);
    variables.putAll(
        Map.of(
            "BENCH_SOURCE",
            stage.source().dsn(),
            "BENCH_TARGET",
            stage.target().dsn(),
            "BENCH_TARGET_JDBC",
            stage.target().jdbcUrl(),
            "BENCH_PORT",
            stage.port(),
            "PGREFLEX_CACHE_DIR",
            stage.cache(),
            "BENCH_ROWS",
            rows));

    return new Child(stage, name(), variables, launcher(stage), "run", "--config", config);
  }

  static void awaitReady(Running host, Stage stage) throws Exception {
    host.await("/q/health/ready", () -> status(stage, "GET", "/q/health/ready") == 200);
  }

  /** A host writes its queries' cache when it is idle. */
  static void letWriteCache() throws InterruptedException {
    Thread.sleep(20_000);
  }

  /** Makes a request with no body, and returns its status, or 0 if nothing listens. */
  static int status(Stage stage, String method, String path) throws IOException {
    var request =
        (HttpURLConnection)
            URI.create("http://127.0.0.1:" + stage.port() + path).toURL().openConnection();
    request.setRequestMethod(method);
    request.setInstanceFollowRedirects(false);
    request.setRequestProperty("Authorization", "Bearer only-for-the-benchmark");
    try {
      return request.getResponseCode();
    } catch (ConnectException notListening) {
      return 0;
    } finally {
      request.disconnect();
    }
  }

  /** A copy of the launcher, laid out as in the release archive, so that it runs this package. */
  Path launcher(Stage stage) throws IOException {
    Path home = stage.folder().resolve(project.getFileName());
    if (!Files.exists(home)) {
      Files.createDirectories(home);
      Files.createSymbolicLink(home.resolve("app"), project.resolve("target/quarkus-app"));
      Files.createSymbolicLink(home.resolve("deploy"), Benchmark.ROOT.resolve("deploy"));
      Files.copy(LAUNCHER, home.resolve("pgreflex"), StandardCopyOption.COPY_ATTRIBUTES);
    }
    return home.resolve("pgreflex");
  }
}
