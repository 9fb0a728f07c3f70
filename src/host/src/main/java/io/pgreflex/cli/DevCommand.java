package io.pgreflex.cli;

import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "dev",
    description = "Runs the host, and reloads each handler, script or config that you save.")
final class DevCommand implements Callable<Integer> {
  @Mixin private ConfigOption config;

  @Override
  public Integer call() {
    return DevMode.run(config.file());
  }
}
