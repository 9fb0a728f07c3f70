package io.pgreflex.cli;

import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "teardown",
    description = "Removes the slots, publications, triggers and state that pgreflex has made.")
final class TeardownCommand extends AdminCommand implements Callable<Integer> {
  @Mixin private ConfirmOption confirm;

  @Option(names = "--source", paramLabel = "ID", description = "Only those of this source.")
  private @Nullable String source;

  @Override
  public Integer call() {
    return confirm.run(asking -> admin().teardown(source, asking));
  }
}
