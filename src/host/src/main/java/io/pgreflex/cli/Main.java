package io.pgreflex.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.quarkus.runtime.annotations.QuarkusMain;
import io.quarkus.runtime.annotations.RegisterForReflection;
import java.io.PrintStream;
import java.io.PrintWriter;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.List;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.ScopeType;

/** Runs one command. Quarkus is booted only by the commands that need it. */
@QuarkusMain
// Picocli finds these by name. The extension registers our own classes.
@RegisterForReflection(
    targets = {Path.class, Paths.class},
    classNames = "picocli.CommandLine$AutoHelpMixin")
@Command(
    name = "pgreflex",
    description = "Runs your reactions to what changes in PostgreSQL.",
    mixinStandardHelpOptions = true,
    versionProvider = VersionProvider.class,
    scope = ScopeType.INHERIT)
public final class Main {
  private static final List<Class<?>> COMMANDS =
      List.of(
          RunCommand.class,
          ValidateCommand.class,
          SchemaCommand.class,
          DoctorCommand.class,
          InitCommand.class,
          DevCommand.class,
          GenerateCommand.class,
          StatusCommand.class,
          DeadLettersCommand.class,
          PauseCommand.class,
          PauseCommand.Resume.class,
          BackfillCommand.class,
          VerifyCommand.class,
          ResyncCommand.class,
          AcknowledgeCommand.class,
          SlotCommand.class,
          PublicationCommand.class,
          ReplayCommand.class,
          CopyCommand.class,
          ExportCommand.class,
          ForgetCommand.class,
          TeardownCommand.class);

  Main() {}

  public static void main(String... arguments) {
    EarlyLog.toStandardError();
    System.exit(commandLine(arguments).execute(arguments));
  }

  /** Describing a command to picocli is slow, so a call that names one gets only that. */
  public static CommandLine commandLine(String... arguments) {
    CommandLine commands = new CommandLine(new Main());
    List<Class<?>> named =
        COMMANDS.stream()
            .filter(
                type ->
                    arguments.length > 0
                        && type.getAnnotation(Command.class).name().equals(arguments[0]))
            .toList();
    (named.isEmpty() ? COMMANDS : named).forEach(commands::addSubcommand);
    commands
        .getCommandSpec()
        .usageMessage()
        .footer(
            "In a checkout, ./pgreflex demo shows it all on a PostgreSQL of its own.",
            "pgreflex train writes an AOT cache for faster starts.");
    return commands
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setOut(writer(System.out))
        .setErr(writer(System.err))
        .setExecutionExceptionHandler((failure, command, parsed) -> explain(failure, command));
  }

  private static int explain(Exception failure, CommandLine command) throws Exception {
    if (!(failure instanceof Fault || failure instanceof BadSetting)) {
      throw failure;
    }
    return report(failure, command.getErr());
  }

  static PrintWriter writer(PrintStream stream) {
    return new PrintWriter(stream, true, UTF_8);
  }

  /** Prints a failure that is meant for the user, and returns the exit code for it. */
  static int report(Exception failure, PrintWriter err) {
    err.println(failure.getMessage());
    boolean failed = failure instanceof Fault fault && fault.kind() != Fault.Kind.CONFIG;
    return failed ? ExitCode.SOFTWARE : ExitCode.USAGE;
  }
}
