package io.pgreflex.fault;

/**
 * A problem that {@code doctor} reports.
 *
 * @param fatal whether the source cannot work; otherwise it is a risk
 */
public record Finding(boolean fatal, String problem, String remedy) {
  public static Finding error(Fault fault) {
    return new Finding(true, fault.problem(), fault.remedy());
  }

  public static Finding warning(Fault fault) {
    return new Finding(false, fault.problem(), fault.remedy());
  }
}
