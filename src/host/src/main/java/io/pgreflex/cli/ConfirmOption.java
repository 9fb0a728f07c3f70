package io.pgreflex.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.host.admin.Confirmation;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.commons.io.function.Uncheck;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** The {@code --yes} option, as a mixin, and the question that it stands in for. */
final class ConfirmOption {
  @Option(
      names = {"-y", "--yes"},
      description = "Do not ask first.")
  private boolean yes;

  @Spec(Spec.Target.MIXEE)
  private CommandSpec spec;

  /** Runs a removal that returns whether the operator agreed, and gives the exit code. */
  int run(Predicate<Confirmation> removal) {
    PrintWriter out = spec.commandLine().getOut();
    Consumer<String> report = what -> out.println("Removed " + what + ".");
    boolean agreed = removal.test(new Confirmation(removals -> yes || ask(out, removals), report));
    if (!agreed) {
      spec.commandLine().getErr().println("Nothing was removed. Answer yes, or give --yes.");
    }
    return agreed ? ExitCode.OK : ExitCode.SOFTWARE;
  }

  /** The same for one that returns its own report, or nothing if the operator did not agree. */
  int report(Function<Confirmation, Optional<List<String>>> removal) {
    return run(
        asking -> {
          Optional<List<String>> report = removal.apply(asking);
          report.ifPresent(lines -> lines.forEach(spec.commandLine().getOut()::println));
          return report.isPresent();
        });
  }

  private static boolean ask(PrintWriter out, List<String> removals) {
    out.println("This removes, for good:");
    removals.forEach(what -> out.println("  " + what));
    out.printf("Go on? [y/N] ");
    String answer =
        Uncheck.get(new BufferedReader(new InputStreamReader(System.in, UTF_8))::readLine);
    return answer != null && answer.strip().matches("(?i)y|yes");
  }
}
