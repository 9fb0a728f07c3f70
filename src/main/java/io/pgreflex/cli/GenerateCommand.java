package io.pgreflex.cli;

import io.pgreflex.host.generate.Generator;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "generate",
    description = "Writes a typed TypeScript script or Java handler for the tracked tables.")
final class GenerateCommand implements Runnable {
  @Parameters(
      paramLabel = "FILE",
      description = "What to write, such as audit.ts or src/main/java/app/Audit.java.")
  private Path file;

  @Option(names = "--source", paramLabel = "ID", description = "Only the tables of this source.")
  private @Nullable String source;

  @Option(names = "--force", description = "Replace the file if it exists.")
  private boolean force;

  @Mixin private ConfigOption config;
  @Spec private CommandSpec spec;

  @Override
  public void run() {
    String keys = Generator.of(config.file(), System.getenv()).write(file, source, force);
    spec.commandLine().getOut().printf("Wrote %s. Run it with a reaction of %s%n", file, keys);
  }
}
