package io.pgreflex.cli;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.BackfillAdmin;
import java.io.PrintWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
    name = "backfill",
    description =
        "Sends a reaction the rows of its tables and queries again. Its backlog and dead letters stay.")
final class BackfillCommand extends AdminCommand implements Callable<Integer> {
  @Mixin private ConfirmOption confirm;

  @Parameters(paramLabel = "REACTION", description = "The id of a reaction.")
  private String reaction = "";

  @Option(
      names = "--table",
      paramLabel = "T",
      description = "Only this table or query. It may be repeated.")
  private List<String> tables = new ArrayList<>();

  @Option(
      names = "--where",
      paramLabel = "SQL",
      description = "Only the rows that meet this condition.")
  private @Nullable String where;

  @Option(names = "--pause", description = "Instead, hold its unfinished backfills. Changes go on.")
  private boolean pause;

  @Option(names = "--resume", description = "Instead, let them go on.")
  private boolean resume;

  @Option(
      names = "--cancel",
      description = "Instead, end them. It asks first for an automatic one.")
  private boolean cancel;

  @Option(
      names = "--wait",
      negatable = true,
      description = "Wait until it has ended. Default: on a terminal, if a host runs.")
  private @Nullable Boolean wait;

  @Override
  public Integer call() {
    if (Stream.of(where != null, pause, resume, cancel).filter(given -> given).count() > 1) {
      throw new ParameterException(
          spec.commandLine(), "Give only one of --where, --pause, --resume and --cancel.");
    }
    Admin admin = admin();
    BackfillAdmin backfills = admin.backfills(reaction, tables);
    if (cancel) {
      return confirm.report(backfills::cancel);
    }
    if (pause) {
      backfills.pause().forEach(out()::println);
      return ExitCode.OK;
    }
    BackfillAdmin.Outcome due = resume ? backfills.resume() : backfills.start(where);
    due.report().forEach(out()::println);
    boolean onTerminal = ProgressBar.hasTerminal();
    if (!due.tables().isEmpty() && requireNonNullElse(wait, onTerminal && due.hostRuns())) {
      watch(admin.backfills(reaction, due.tables()), onTerminal);
    }
    return ExitCode.OK;
  }

  private void watch(BackfillAdmin backfills, boolean onTerminal) {
    PrintWriter err = spec.commandLine().getErr();
    if (onTerminal) {
      err.println("Ctrl-C stops only the watching.");
    }
    long rows;
    try (ProgressBar bar = new ProgressBar(err, onTerminal)) {
      rows = new BackfillWatcher(backfills, bar).await();
    }
    // The rows of a query's result are not counted.
    String read = rows == 0 ? "" : ", after " + BackfillWatcher.rows(rows) + " of tables";
    out().println("The backfill has ended" + read + ".");
  }
}
