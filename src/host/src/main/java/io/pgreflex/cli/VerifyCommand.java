package io.pgreflex.cli;

import io.pgreflex.fault.TableVerdict;
import io.pgreflex.host.admin.VerifyAdmin;
import io.pgreflex.host.admin.VerifyAdmin.EntryVerdict;
import io.pgreflex.pipeline.Backoff;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Option;

@Command(
    name = "verify",
    description =
        "Compares kept tables and the rows of queries with their sources, and lists what differs.")
final class VerifyCommand extends AdminCommand implements Callable<Integer> {
  private static final Duration POLL = Duration.ofMillis(200);

  @Option(
      names = "--reaction",
      paramLabel = "ID",
      description = "Only this reaction, and the queries that it follows.")
  private @Nullable String reaction;

  @Option(names = "--repair", description = "Mend what differs, and compare again.")
  private boolean repair;

  @Override
  public Integer call() {
    VerifyAdmin verification = admin().verification(reaction);
    List<EntryVerdict> verdicts = verification.start(repair);
    try (ProgressBar bar =
        new ProgressBar(spec.commandLine().getErr(), ProgressBar.hasTerminal())) {
      while (verdicts.stream().anyMatch(entry -> entry.due() && entry.obstacle() == null)) {
        bar.draw(
            0,
            0,
            BackfillWatcher.rows(verdicts.stream().mapToLong(EntryVerdict::rowsDone).sum())
                + " compared");
        Backoff.sleep(POLL);
        verdicts = verification.latest();
      }
    }
    verdicts.forEach(this::print);
    if (verdicts.stream().anyMatch(VerifyCommand::differs)) {
      out()
          .println(
              repair
                  ? "If the target has refused rows, `pgreflex dead-letters list` says why."
                  : "`pgreflex verify --repair` mends what differs.");
    }
    return verdicts.stream().allMatch(EntryVerdict::equal) ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  private static boolean differs(EntryVerdict entry) {
    return !entry.due() && entry.tables().stream().anyMatch(table -> table.differences() > 0);
  }

  private void print(EntryVerdict entry) {
    out().println(StringUtils.capitalize(entry.kind()) + " " + entry.id());
    entry.repaired().stream()
        .filter(table -> table.differences() > 0)
        .forEach(table -> print(table, " before the repair"));
    if (entry.due()) {
      out().println("  Not compared yet. " + entry.obstacle());
    } else {
      entry.tables().forEach(table -> print(table, ""));
    }
  }

  private void print(TableVerdict table, String when) {
    String rows = BackfillWatcher.rows(table.rows());
    if (table.differences() > 0) {
      out()
          .printf(
              Locale.US,
              "  %s%s: %,d missing, %,d extra and %,d with other values, of %s%n",
              table.table(),
              when,
              table.missing(),
              table.extra(),
              table.changed(),
              rows);
      table.examples().forEach(example -> out().println("    " + example));
    } else if (table.problem() == null) {
      out().printf("  %s: equal, %s%n", table.table(), rows);
    }
    if (table.problem() != null) {
      out().printf("  %s: not compared to its end. %s%n", table.table(), table.problem());
    }
  }
}
