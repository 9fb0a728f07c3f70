package io.pgreflex.cli;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
    name = "resync",
    description = "Goes on across a gap: reads the tables again, and delivers the difference.")
final class ResyncCommand extends AdminCommand implements Callable<Integer> {
  @Mixin private ConfirmOption confirm;

  @Option(names = "--source", paramLabel = "ID", description = "Only this source.")
  private @Nullable String source;

  @Option(
      names = "--reaction",
      paramLabel = "ID",
      description =
          "Instead, start this reaction as if it were new. Its backlog and dead letters go, so it asks first.")
  private @Nullable String reaction;

  @Override
  public Integer call() {
    if (source != null && reaction != null) {
      throw new ParameterException(spec.commandLine(), "Give --source or --reaction, not both.");
    }

    if (reaction == null) {
      admin().resync(source).forEach(out()::println);
      return ExitCode.OK;
    }
    return startAfresh(reaction);
  }

  private int startAfresh(String id) {
    int exitCode = confirm.report(asking -> admin().startAfresh(id, asking));
    if (exitCode != ExitCode.OK) {
      spec.commandLine()
          .getErr()
          .printf("`pgreflex backfill %s` sends the rows again, and deletes nothing.%n", id);
    }
    return exitCode;
  }
}
