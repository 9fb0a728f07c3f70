package io.pgreflex.cli;

import io.pgreflex.fault.Diagnosis;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;

@Command(
    name = "doctor",
    description = "Checks the databases and targets, and prints the fix for each fault.")
final class DoctorCommand extends AdminCommand implements Callable<Integer> {
  @Mixin private JsonOption json;

  @Override
  public Integer call() {
    List<Diagnosis> diagnoses = admin().doctor();
    PrintWriter out = out();
    long errors = count(diagnoses, Diagnosis.Level.ERROR);
    if (json.json()) {
      json.print(out, diagnoses, "");
    } else {
      diagnoses.forEach(diagnosis -> print(out, diagnosis));
      out.printf(
          "%nErrors: %d. Warnings: %d.%n", errors, count(diagnoses, Diagnosis.Level.WARNING));
      if (diagnoses.stream().anyMatch(diagnosis -> !diagnosis.remedy().isEmpty())) {
        out.println("Run any SQL above as an administrator, in the database that it is about.");
      }
    }
    return errors > 0 ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private static long count(List<Diagnosis> diagnoses, Diagnosis.Level level) {
    return diagnoses.stream().filter(diagnosis -> diagnosis.level() == level).count();
  }

  private static void print(PrintWriter out, Diagnosis diagnosis) {
    String problem = diagnosis.problem().isEmpty() ? "" : ": " + diagnosis.problem();
    out.printf("%-8s %s%s%n", diagnosis.level(), diagnosis.subject(), problem);
    if (!diagnosis.remedy().isEmpty()) {
      out.printf("%-8s %s%n", "", diagnosis.remedy());
    }
  }
}
