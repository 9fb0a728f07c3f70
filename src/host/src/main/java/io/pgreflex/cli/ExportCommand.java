package io.pgreflex.cli;

import io.pgreflex.host.admin.Admin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "export",
    description = "Prints the config, with all that was defined through the API or the console.")
final class ExportCommand implements Runnable {
  @Spec private CommandSpec spec;
  @Mixin private ConfigOption config;

  @Override
  public void run() {
    spec.commandLine().getOut().printf("%s", new Admin(config.loadFile().requireStored()).export());
  }
}
