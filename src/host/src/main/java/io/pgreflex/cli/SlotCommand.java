package io.pgreflex.cli;

import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(name = "slot", description = "Lists, creates and drops replication slots.")
final class SlotCommand {
  @Spec private CommandSpec spec;

  @Command(description = "Lists the cluster's slots, with the WAL that each retains.")
  void list(@Mixin DatabaseOptions database, @Mixin JsonOption json) {
    json.print(spec.commandLine().getOut(), database.open().slots(), "There are no slots.");
  }

  @Command(description = "Creates a slot, which retains WAL until it is read or dropped.")
  void create(
      @Mixin DatabaseOptions database,
      @Parameters(paramLabel = "NAME", arity = "0..1", description = "Default: the source's own.")
          @Nullable String name) {
    String slot = database.open().createSlot(name);
    spec.commandLine().getOut().println("Created the slot " + slot + ".");
  }

  @Command(description = "Drops a slot that nobody is reading.")
  int drop(
      @Mixin DatabaseOptions database,
      @Mixin ConfirmOption confirm,
      @Parameters(paramLabel = "NAME") String name) {
    return confirm.run(asking -> database.open().dropSlot(name, asking));
  }
}
