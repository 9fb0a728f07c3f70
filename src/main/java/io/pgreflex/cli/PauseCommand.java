package io.pgreflex.cli;

import io.pgreflex.host.Operator;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "pause", description = "Holds a reaction's events in its backlog.")
class PauseCommand implements Runnable {
  @Command(name = "resume", description = "Lets a paused reaction catch up and go on.")
  static final class Resume extends PauseCommand {
    @Override
    boolean pauses() {
      return false;
    }
  }

  @Spec private CommandSpec spec;
  @Mixin private ConfigOption config;

  @Parameters(paramLabel = "REACTION", description = "The reaction's id.")
  private String reaction = "";

  boolean pauses() {
    return true;
  }

  @Override
  public void run() {
    new Operator(config.load())
        .setPaused(reaction, pauses())
        .forEach(spec.commandLine().getOut()::println);
  }
}
