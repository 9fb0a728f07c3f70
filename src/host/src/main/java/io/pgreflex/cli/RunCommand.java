package io.pgreflex.cli;

import io.pgreflex.quarkus.ConfigRunner;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(name = "run", description = "Runs the host until it is stopped.")
final class RunCommand implements Runnable {
  @Mixin private ConfigOption config;

  @Override
  public void run() {
    ConfigRunner.run(config.file());
  }
}
