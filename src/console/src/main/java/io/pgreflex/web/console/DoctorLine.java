package io.pgreflex.web.console;

import io.pgreflex.fault.Diagnosis;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A line of the doctor's. */
record DoctorLine(Severity tone, String level, String subject, String problem, String remedy) {
  /** The worst first. */
  static List<DoctorLine> of(List<Diagnosis> diagnoses) {
    return diagnoses.stream()
        .map(DoctorLine::of)
        .sorted(Comparator.comparing(DoctorLine::tone).reversed())
        .toList();
  }

  private static DoctorLine of(Diagnosis found) {
    Severity tone =
        switch (found.level()) {
          case OK -> Severity.GOOD;
          case WARNING -> Severity.WARN;
          case ERROR -> Severity.BAD;
        };
    String level = found.level().name().toLowerCase(Locale.ROOT);
    return new DoctorLine(tone, level, found.subject(), found.problem(), found.remedy());
  }
}
