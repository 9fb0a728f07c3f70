package io.pgreflex.cli;

import io.pgreflex.host.admin.EntryControl;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

@Command(
    name = "resync",
    description = "Goes on across a gap: reads the tables again, and delivers the difference.")
final class ResyncCommand implements Runnable {
  @Spec private CommandSpec spec;
  @Mixin private ConfigOption config;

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
    EntryControl control = new EntryControl(config.load());
    List<String> report = reaction != null ? control.startAfresh(reaction) : control.resync(source);
    report.forEach(spec.commandLine().getOut()::println);
  }
}
