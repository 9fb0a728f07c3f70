package io.pgreflex.cli;

import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
    name = "init",
    description = "Writes a Quarkus application with an @OnChange method and its test.")
final class InitCommand implements Runnable {
  @Spec private CommandSpec spec;

  @Parameters(paramLabel = "DIR", description = "The project's folder.")
  private Path folder;

  @Option(
      names = "--host",
      description =
          "Writes the stock host in place of it, with a config, a handler and all commands.")
  private boolean host;

  @Override
  public void run() {
    UserProject.create(folder, host ? UserProject.Style.HOST : UserProject.Style.APPLICATION);
    spec.commandLine()
        .getOut()
        .printf(
            "Wrote a project to %s, and installed pgreflex in your local Maven repository.%n%s%n",
            folder,
            host
                ?
"""
Name your table in its pgreflex.yaml. Then, in that folder:

  export DATABASE_URL=postgres://user:password@localhost:5432/database
  ./pgreflex dev"""
                : "Run it, on a database of its own, with:\n\n  pgreflex dev "
                    + (folder.toString().contains(" ") ? "'" + folder + "'" : folder));
  }
}
