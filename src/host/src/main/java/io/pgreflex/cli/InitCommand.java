package io.pgreflex.cli;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "init",
    description = "Writes a Maven project with a config, a handler and its test.")
final class InitCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "DIR", description = "The project's folder.")
  private Path folder;

  @Override
  public void run() {
    UserProject.create(folder);
    spec.commandLine()
        .getOut()
        .printf(
            """
        Wrote a project to %s, and installed pgreflex in your local Maven repository.
        Name your table in its pgreflex.yaml. Then, in that folder:

          export DATABASE_URL=postgres://user:password@localhost:5432/database
          ./pgreflex dev
        """,
            folder);
  }
}
