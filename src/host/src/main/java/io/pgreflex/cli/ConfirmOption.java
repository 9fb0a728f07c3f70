package io.pgreflex.cli;

import io.pgreflex.host.admin.Confirmation;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.util.List;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --yes} option, as a mixin, and the question that it stands in for. */
final class ConfirmOption extends Confirmation {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask first.")
  private boolean yes;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec;

  /** The exit code of a command that was, or was not, agreed to. */
  int exitCode(boolean agreed) {
    if (!agreed) {
      spec.commandLine().getErr().println("Nothing was removed. Answer yes, or give --yes.");
    }
    return agreed ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  @Override
  protected boolean isGiven(List<String> removals) {
    if (yes) {
      return true;
    }
    PrintWriter out = spec.commandLine().getOut();
    out.println("This removes, for good:");
    removals.forEach(what -> out.println("  " + what));
    out.printf("Go on? [y/N] ");
    try {
      String answer = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
      return answer != null && answer.strip().matches("(?i)y|yes");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  protected void removed(String what) {
    spec.commandLine().getOut().println("Removed " + what + ".");
  }
}
