package io.pgreflex.bench.driver;

import static io.pgreflex.bench.driver.Figure.Goal.atLeast;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;

/** The scenarios that load a CSV file of orders into a table without indexes. They need psql. */
final class Copies {
  private static final Path LAUNCHER = Benchmark.ROOT.resolve("pgreflex");
  private static final long LARGE_BYTES_PER_ROW = 2000;

  private Copies() {}

  /** Each program reports its own time, which leaves its start out. */
  static List<Figure> file(Track track, long rows) throws Exception {
    try (Stage stage = track.stage()) {
      Path file = export(stage, rows);
      String copy = "\\copy loaded FROM '" + file + "' csv header";
      String psql = run(stage, Map.of(), "psql", "-X", dsn(stage), "-c", "\\timing", "-c", copy);
      double theirs = rows * 1e3 / Child.find("Time: (\\d+)", psql);
      double ours = rows / seconds(load(stage, file, ""));
      requireRows(stage, rows);
      return List.of(new Figure("COPY of a file", "rows/s", ours, "psql", theirs, atLeast(0.9)));
    }
  }

  /** The trigger csv into the step copy, from the start of the process to its end. */
  static List<Figure> rows(Track track, long rows) throws Exception {
    try (Stage stage = track.stage()) {
      Map<String, Object> variables =
          Map.of(
              "BENCH_FILE", export(stage, rows),
              "BENCH_SOURCE", dsn(stage),
              "BENCH_PORT", stage.port());
      Path config = Pgreflex.config("copy-rows");
      long start = System.nanoTime();
      run(stage, variables, LAUNCHER, "run", "--config", config);
      double rate = rows * 1e9 / (System.nanoTime() - start);
      requireRows(stage, rows);
      return List.of(Figure.alone("COPY in row mode, start included", "rows/s", rate));
    }
  }

  /** A file of 2 GB for each million rows. */
  static List<Figure> large(Track track, long rows) throws Exception {
    try (Stage stage = track.stage()) {
      Path file = export(stage, rows);
      Path body = stage.folder().resolve("body.csv");
      run(stage, Map.of(), "psql", "-X", dsn(stage), "-c", "\\copy orders TO '" + body + "' csv");
      long total = rows;
      try (OutputStream out = Files.newOutputStream(file, StandardOpenOption.APPEND)) {
        for (; Files.size(file) < rows * LARGE_BYTES_PER_ROW; total += rows) {
          Files.copy(body, out);
        }
      }
      double megabytes = Files.size(file) / 1e6;
      double seconds = seconds(load(stage, file, "-Xmx128m"));
      Files.delete(file);
      requireRows(stage, total);
      return List.of(
          Figure.alone("COPY of a huge file in a heap of 128 MB", "MB/s", megabytes / seconds));
    }
  }

  private static Path export(Stage stage, long rows) throws Exception {
    Orders.inserts(rows, rows).writeTo(stage.source());
    stage.source().run("CREATE TABLE loaded (LIKE orders)");
    Path file = stage.folder().resolve("orders.csv");
    String copy = "\\copy orders TO '" + file + "' csv header";
    run(stage, Map.of(), "psql", "-X", dsn(stage), "-c", copy);
    return file;
  }

  private static String load(Stage stage, Path file, String javaOptions) throws Exception {
    Map<String, Object> variables = Map.of("PGREFLEX_JAVA_OPTS", javaOptions);
    return run(stage, variables, LAUNCHER, "copy", file, "loaded", "--header", "--dsn", dsn(stage));
  }

  /** Runs a program to its end, with the table empty, and returns its output. */
  private static String run(Stage stage, Map<String, Object> variables, Object... command)
      throws Exception {
    stage.source().run("TRUNCATE loaded", "CHECKPOINT");
    try (Child child = new Child(stage, "copy", variables, command)) {
      while (true) {
        try {
          child.requireAlive();
        } catch (IllegalStateException ended) {
          return child.output();
        }
        Thread.sleep(10);
      }
    }
  }

  private static double seconds(String output) {
    return Child.find(" in (\\d+)\\.", output) + Child.find("\\.(\\d\\d) s", output) / 100.0;
  }

  private static void requireRows(Stage stage, long rows) throws Exception {
    long loaded = stage.source().number("SELECT count(*) FROM loaded");
    if (loaded != rows) {
      throw new IllegalStateException("It loaded " + loaded + " of " + rows + " rows.");
    }
  }

  private static String dsn(Stage stage) {
    return stage.source().dsn();
  }
}
