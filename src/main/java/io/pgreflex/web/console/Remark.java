package io.pgreflex.web.console;

import io.pgreflex.host.Doctor;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** A line of the doctor's. */
record Remark(Tone tone, String level, String subject, String problem, String remedy) {
  /** The worst first. */
  static List<Remark> of(List<Doctor.Diagnosis> diagnoses) {
    return diagnoses.stream()
        .map(Remark::of)
        .sorted(Comparator.comparing(Remark::tone).reversed())
        .toList();
  }

  private static Remark of(Doctor.Diagnosis found) {
    Tone tone =
        switch (found.level()) {
          case OK -> Tone.GOOD;
          case WARNING -> Tone.WARN;
          case ERROR -> Tone.BAD;
        };
    String level = found.level().name().toLowerCase(Locale.ROOT);
    return new Remark(tone, level, found.subject(), found.problem(), found.remedy());
  }
}
