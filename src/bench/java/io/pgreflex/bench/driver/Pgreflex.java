package io.pgreflex.bench.driver;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The packaged product, started by its launcher with one of the files in configs/.
 *
 * @param handlers whether to run the package that has the benchmark's handlers in it
 * @param extra the variables that only this config has
 */
record Pgreflex(String config, boolean handlers, Map<String, Object> extra, Finish finish)
    implements Contender {

  private static final Path LAUNCHER = Benchmark.ROOT.resolve("pgreflex");
  private static final Path BENCH = Benchmark.ROOT.resolve("src/bench");

  static Pgreflex stock(String config, Finish finish) {
    return new Pgreflex(config, false, Map.of("BENCH_CONCURRENCY", 1), finish);
  }

  static Pgreflex withHandlers(String config) {
    return new Pgreflex(config, true, Map.of(), Finish::tally);
  }

  Pgreflex concurrency(int sinks) {
    return with("BENCH_CONCURRENCY", sinks);
  }

  Pgreflex with(String variable, Object value) {
    Map<String, Object> more = new HashMap<>(extra);
    more.put(variable, value);
    return new Pgreflex(config, handlers, more, finish);
  }

  @Override
  public String name() {
    return "pgreflex";
  }

  @Override
  public void createSlot(Stage stage) throws Exception {
    try (Child first = start(stage, Long.MAX_VALUE)) {
      awaitReady(first, stage);
    }
  }

  @Override
  public Child start(Stage stage, long rows) throws IOException {
    Map<String, Object> variables = new HashMap<>(extra);
    variables.putAll(
        Map.of(
            "BENCH_SOURCE", stage.source().dsn(),
            "BENCH_TARGET", stage.target().dsn(),
            "BENCH_PORT", stage.port(),
            "BENCH_ROWS", rows));
    Path file = BENCH.resolve("configs/" + config + ".yaml");
    return new Child(stage, name(), variables, launcher(stage), "run", "--config", file);
  }

  static void awaitReady(Child host, Stage stage) throws Exception {
    URI ready = URI.create("http://127.0.0.1:" + stage.port() + "/q/health/ready");
    host.await(
        "/q/health/ready",
        () -> {
          try {
            return ((HttpURLConnection) ready.toURL().openConnection()).getResponseCode() == 200;
          } catch (IOException notListening) {
            return false;
          }
        });
  }

  /**
   * The launcher runs the package beside it. A copy, in a checkout with no sources to be newer than
   * the package, thus runs either one with the product's own JVM options and never builds.
   */
  private Path launcher(Stage stage) throws IOException {
    Path home = stage.folder().resolve("checkout");
    if (!Files.exists(home)) {
      for (String input : List.of("pom.xml", "src/main", "src/demo")) {
        Path empty = Files.createDirectories(home.resolve(input));
        Files.setLastModifiedTime(empty, FileTime.fromMillis(0));
      }
      Path project = handlers ? BENCH.resolve("handlers") : Benchmark.ROOT;
      Files.createSymbolicLink(home.resolve("target"), project.resolve("target"));
      Files.copy(LAUNCHER, home.resolve("pgreflex"), StandardCopyOption.COPY_ATTRIBUTES);
    }
    return home.resolve("pgreflex");
  }
}
