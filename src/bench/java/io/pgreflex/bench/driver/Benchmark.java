package io.pgreflex.bench.driver;

import java.io.IOException;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Visibility;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

/** Starts two servers, runs the scenarios, and prints the table. */
@Command(
    name = "src/bench/run",
    description = "Measures pgreflex against its peers, on the same log.",
    showDefaultValues = true)
public final class Benchmark implements Callable<Integer> {
  static final Path ROOT = Path.of(System.getProperty("bench.root"));

  @Parameters(
      paramLabel = "SCENARIO",
      description = "Any of: ${COMPLETION-CANDIDATES}. All but soak by default.",
      showDefaultValue = Visibility.NEVER)
  private Set<Scenario> scenarios = EnumSet.complementOf(EnumSet.of(Scenario.SOAK));

  @Option(names = "--rows", description = "The rows of a drain, a multiple of 100,000.")
  private long rows = 1_000_000;

  @Option(names = "--tenth", description = "Also run each with a tenth of the rows.")
  private boolean tenth;

  @Option(names = "--runs", description = "How often to run each. The medians are printed.")
  private int runs = 3;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      description = "Show this help.")
  @SuppressWarnings("UnusedVariable") // Picocli reads it.
  private boolean help;

  public static void main(String... arguments) {
    System.exit(new CommandLine(new Benchmark()).execute(arguments));
  }

  @Override
  public Integer call() throws Exception {
    if (rows < 1 || rows % 100_000 != 0 || runs < 1) {
      throw new ParameterException(
          new CommandLine(this), "--rows must be a multiple of 100000, and --runs at least 1.");
    }
    Runtime.getRuntime().addShutdownHook(new Thread(Child::endAll));
    Report report = new Report();
    int failures = 0;
    try (Server source = new Server();
        Server target = new Server()) {
      for (Scenario scenario : scenarios) {
        try {
          for (int run = 1; run <= runs; run++) {
            System.err.printf("%s, run %d of %d%n", scenario, run, runs);
            Track track = new Track(source, target, target.port(), scenario, run);
            if (tenth && scenario.hasSize()) {
              report.add(scenario.run(track, rows / 10), true);
            }
            report.add(scenario.run(track, rows), false);
          }
        } catch (IllegalStateException | IOException e) {
          System.err.println(scenario + " failed: " + e.getMessage());
          failures++;
        }
      }
      System.out.printf(
          "%n%,d rows, median of %d; PostgreSQL %s, JDK %s, %d %s cores%n%n%s",
          rows,
          runs,
          source.version(),
          Runtime.version(),
          Runtime.getRuntime().availableProcessors(),
          System.getProperty("os.arch"),
          report);
    }
    return failures == 0 ? 0 : 1;
  }
}
