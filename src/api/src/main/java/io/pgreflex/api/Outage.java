package io.pgreflex.api;

/**
 * Thrown by a handler whose target is down. The changes are not to blame, so none becomes a dead
 * letter: the reaction waits, and tries again for as long as it takes. An outage is also recognized
 * as the cause of another exception.
 */
public final class Outage extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /**
   * @param problem what is down, in words for the operator
   */
  public Outage(String problem) {
    super(problem);
  }

  public Outage(String problem, Throwable cause) {
    super(problem, cause);
  }
}
