package io.pgreflex.cli;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.Application;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "run", description = "Runs the host until it is stopped.")
final class RunCommand implements Runnable {
  @Mixin private ConfigOption config;

  @Override
  public void run() {
    try {
      Application.run(config.file());
    } catch (Fault e) {
      if (e.kind() != Fault.Kind.SETUP || !e.problem().startsWith("Source ")) {
        throw e;
      }
      // A start ends at its first fault, and a new database usually has several.
      String more = "\n`pgreflex doctor` checks the rest of the setup.";
      throw new Fault(e.kind(), e.getMessage() + more, "");
    }
  }
}
