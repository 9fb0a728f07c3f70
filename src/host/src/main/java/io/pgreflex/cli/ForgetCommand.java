package io.pgreflex.cli;

import io.pgreflex.host.admin.Admin;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    name = "forget",
    description = "Removes the saved state, and any slot, of an entry that has left the config.")
final class ForgetCommand extends AdminCommand implements Callable<Integer> {
  @Mixin private ConfirmOption confirm;

  @Parameters(paramLabel = "ID", description = "An orphaned source, query, reaction or workflow.")
  private String id = "";

  @Option(
      names = "--dsn",
      paramLabel = "DSN",
      description = "Its database, if the config no longer names that server.")
  private @Nullable String dsn;

  @Override
  public Integer call() {
    return confirm.run(asking -> new Admin(config.loadFile()).forget(id, dsn, asking));
  }
}
