package io.pgreflex.cli;

import io.pgreflex.host.admin.EntryControl;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "pause", description = "Holds a source, a query or a reaction. Nothing is lost.")
class PauseCommand implements Runnable {
  @Command(name = "resume", description = "Lets what was paused catch up and go on.")
  static final class Resume extends PauseCommand {
    @Override
    boolean pauses() {
      return false;
    }
  }

  @Spec private CommandSpec spec;
  @Mixin private ConfigOption config;

  @Parameters(paramLabel = "ID", description = "That of a source, a query or a reaction.")
  private String id = "";

  boolean pauses() {
    return true;
  }

  @Override
  public void run() {
    new EntryControl(config.load())
        .setPaused(id, pauses())
        .forEach(spec.commandLine().getOut()::println);
  }
}
