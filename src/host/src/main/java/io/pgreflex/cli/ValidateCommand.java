package io.pgreflex.cli;

import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.QueryPlans;
import java.io.PrintWriter;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

@Command(name = "validate", description = "Reports every mistake in a config.")
final class ValidateCommand implements Runnable {
  @Spec private CommandSpec spec;
  @Mixin private ConfigOption config;

  @Option(
      names = "--explain",
      description =
          "Also connect to the sources, and print each query's plan and the columns that it keeps.")
  private boolean explain;

  @Override
  public void run() {
    HostConfig hostConfig = config.loadFile();
    PrintWriter out = spec.commandLine().getOut();
    if (explain) {
      QueryPlans.explain(hostConfig).forEach(out::println);
    }
    out.println(config.file() + " is valid.");
  }
}
