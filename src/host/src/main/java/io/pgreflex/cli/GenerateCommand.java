package io.pgreflex.cli;

import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.generate.CodeGenerator;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;

@Command(
    name = "generate",
    description = "Writes a typed script or handler for the tracked tables, or prints a trigger.")
final class GenerateCommand extends AdminCommand implements Runnable {
  @Parameters(
      paramLabel = "FILE",
      arity = "0..1",
      description = "What to write, such as audit.ts or src/main/java/app/Audit.java.")
  private @Nullable Path file;

  @Option(
      names = "--trigger",
      paramLabel = "TABLE",
      description = "Print a trigger that notifies this table's keys, in place of a FILE.")
  private @Nullable String table;

  @Option(
      names = "--channel",
      paramLabel = "NAME",
      description = "The trigger's channel, if the source has several.")
  private @Nullable String channel;

  @Option(names = "--source", paramLabel = "ID", description = "Only the tables of this source.")
  private @Nullable String source;

  @Option(names = "--force", description = "Replace the file if it exists.")
  private boolean force;

  @Override
  public void run() {
    CodeGenerator generator = Admin.generator(config.file(), System.getenv());
    if (table != null && file == null) {
      out().printf("%s", generator.trigger(table, source, channel));
    } else if (file != null && table == null && channel == null) {
      String keys = generator.write(file, source, force);
      out().printf("Wrote %s. Run it with a reaction of %s%n", file, keys);
    } else {
      throw new ParameterException(spec.commandLine(), "Give either a FILE, or --trigger TABLE.");
    }
  }
}
