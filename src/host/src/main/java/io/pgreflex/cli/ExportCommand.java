package io.pgreflex.cli;

import io.pgreflex.host.admin.Admin;
import picocli.CommandLine.Command;

@Command(
    name = "export",
    description = "Prints the config, with all that was defined through the API or the console.")
final class ExportCommand extends AdminCommand implements Runnable {
  @Override
  public void run() {
    out().printf("%s", Admin.requireStored(config.loadFile()).export());
  }
}
