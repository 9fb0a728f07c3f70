package io.pgreflex.web.console;

import io.pgreflex.host.admin.Doctor;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A line of the doctor's. */
record DoctorLine(Severity tone, String level, String subject, String problem, String remedy) {
  /** The worst first. */
  static List<DoctorLine> of(List<Doctor.Diagnosis> diagnoses) {
    return diagnoses.stream()
        .map(DoctorLine::of)
        .sorted(Comparator.comparing(DoctorLine::tone).reversed())
        .toList();
  }

  private static DoctorLine of(Doctor.Diagnosis found) {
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
