package io.pgreflex.web.console;

import io.pgreflex.fault.Diagnosis;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** One finding of the doctor. */
record DoctorLine(Severity severity, String level, String subject, String problem, String remedy) {
  /** Sorts the worst findings first. */
  static List<DoctorLine> of(List<Diagnosis> diagnoses) {
    return diagnoses.stream()
        .map(DoctorLine::of)
        .sorted(Comparator.comparing(DoctorLine::severity).reversed())
        .toList();
  }

  private static DoctorLine of(Diagnosis found) {
    Severity severity =
        switch (found.level()) {
          case OK -> Severity.GOOD;
          case WARNING -> Severity.WARN;
          case ERROR -> Severity.BAD;
        };
    String level = found.level().name().toLowerCase(Locale.ROOT);
    return new DoctorLine(severity, level, found.subject(), found.problem(), found.remedy());
  }
}
