package io.pgreflex.cli;

import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(name = "validate", description = "Reports every mistake in a config, without connecting.")
final class ValidateCommand implements Runnable {
  @Spec private CommandSpec spec;
  @Mixin private ConfigOption config;

  @Override
  public void run() {
    config.load();
    spec.commandLine().getOut().println(config.file() + " is valid.");
  }
}
