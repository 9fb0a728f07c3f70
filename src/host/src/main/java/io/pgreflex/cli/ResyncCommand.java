package io.pgreflex.cli;

import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;

@Command(
    name = "resync",
    description = "Goes on across a gap: reads the tables again, and delivers the difference.")
final class ResyncCommand extends AdminCommand implements Runnable {
  @Option(names = "--source", paramLabel = "ID", description = "Only this source.")
  private @Nullable String source;

  @Option(
      names = "--reaction",
      paramLabel = "ID",
      description =
          "Instead, start this reaction as if it were new. Its backlog and dead letters go.")
  private @Nullable String reaction;

  @Override
  public void run() {
    if (source != null && reaction != null) {
      throw new ParameterException(spec.commandLine(), "Give --source or --reaction, not both.");
    }

    List<String> report = reaction != null ? admin().startAfresh(reaction) : admin().resync(source);
    report.forEach(out()::println);
  }
}
