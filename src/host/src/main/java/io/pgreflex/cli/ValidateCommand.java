package io.pgreflex.cli;

import io.pgreflex.host.admin.Admin;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(name = "validate", description = "Reports every mistake in a config.")
final class ValidateCommand extends AdminCommand implements Runnable {
  @Option(
      names = "--explain",
      description =
          "Also connect to the sources, and print each query's plan and the columns that it keeps.")
  private boolean explain;

  @Override
  public void run() {
    Admin admin = new Admin(config.loadFile());
    if (explain) {
      admin.explain().forEach(out()::println);
    }
    out().println(config.file() + " is valid.");
  }
}
