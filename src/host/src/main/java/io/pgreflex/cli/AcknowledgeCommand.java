package io.pgreflex.cli;

import io.pgreflex.host.admin.EntryControl;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "acknowledge", description = "Stops showing that a reaction has missed changes.")
final class AcknowledgeCommand implements Runnable {
  @Spec private CommandSpec spec;
  @Mixin private ConfigOption config;

  @Parameters(paramLabel = "ID", description = "That of the reaction.")
  private String id = "";

  @Override
  public void run() {
    new EntryControl(config.load()).acknowledge(id).forEach(spec.commandLine().getOut()::println);
  }
}
