package io.pgreflex.cli;

import io.pgreflex.host.admin.Doctor;
import io.pgreflex.host.admin.Doctor.Diagnosis;
import java.io.PrintWriter;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
    name = "doctor",
    description = "Checks the databases and targets, and prints the fix for each fault.")
final class DoctorCommand implements Callable<Integer> {
  @Spec private CommandSpec spec;
  @Mixin private ConfigOption config;
  @Mixin private JsonOption json;

  @Override
  public Integer call() {
    List<Diagnosis> diagnoses = Doctor.examine(config.load());
    PrintWriter out = spec.commandLine().getOut();
    long errors = count(diagnoses, Doctor.Level.ERROR);
    if (json.json()) {
      json.print(out, diagnoses, "");
    } else {
      diagnoses.forEach(diagnosis -> print(out, diagnosis));
      out.printf("%nErrors: %d. Warnings: %d.%n", errors, count(diagnoses, Doctor.Level.WARNING));
      if (diagnoses.stream().anyMatch(diagnosis -> !diagnosis.remedy().isEmpty())) {
        out.println("Run any SQL above as an administrator, in the database that it is about.");
      }
    }
    return errors > 0 ? ExitCode.SOFTWARE : ExitCode.OK;
  }

  private static long count(List<Diagnosis> diagnoses, Doctor.Level level) {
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
