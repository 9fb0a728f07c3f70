package io.pgreflex.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "publication", description = "Lists, creates and drops publications.")
final class PublicationCommand {
  @Spec private CommandSpec spec;

  @Command(description = "Lists the database's publications.")
  void list(@Mixin DatabaseOptions database, @Mixin JsonOption json) {
    json.print(
        spec.commandLine().getOut(), database.open().publications(), "There are no publications.");
  }

  @Command(description = "Publishes the tables that the source tracks.")
  void create(
      @Mixin DatabaseOptions database,
      @Parameters(
              paramLabel = "NAME",
              arity = "0..1",
              description =
                  "For a plain publication that is yours to keep. Default: the source's own.")
          @Nullable String name) {
    String names = String.join(" and ", database.open().createPublication(name));
    spec.commandLine().getOut().println("The tables are published in " + names + ".");
  }

  @Command(description = "Drops a publication.")
  int drop(
      @Mixin DatabaseOptions database,
      @Mixin ConfirmOption confirm,
      @Parameters(paramLabel = "NAME") String name) {
    return confirm.run(asking -> database.open().dropPublication(name, asking));
  }
}
