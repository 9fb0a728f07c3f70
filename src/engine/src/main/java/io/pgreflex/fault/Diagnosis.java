package io.pgreflex.fault;

/**
 * One line of the report of {@code pgreflex doctor}.
 *
 * @param subject such as "source shop"
 */
public record Diagnosis(String subject, Level level, String problem, String remedy) {
  /** How bad a diagnosis is. */
  public enum Level {
    OK,
    WARNING,
    ERROR
  }

  public static Diagnosis of(String subject, Level level, Fault fault) {
    return new Diagnosis(subject, level, fault.problem(), fault.remedy());
  }
}
