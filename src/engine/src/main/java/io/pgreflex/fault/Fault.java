package io.pgreflex.fault;

import static java.util.Objects.requireNonNull;

/** A failure described for the operator, with no secret. It is printed without a stack trace. */
public final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  /** Decides how the host handles a fault. */
  public enum Kind {
    /** Something is down or busy. It is retried without limit. */
    OUTAGE,
    /**
     * A server is set up wrongly: a password, a grant, a setting. It ends a host that is starting,
     * if no other source can run.
     */
    SETUP,
    /** The config or the command line is wrong. The process exits with 2. */
    CONFIG,
    /** This data can never be accepted. The event is retried, then parked. */
    DATA,
    /** Changes were missed. The source stops until the operator asks for a resync. */
    GAP,
    /** The work was based on something that has changed. It is done again automatically. */
    STALE
  }

  private final FailureCode code;
  private final String problem;
  private final String remedy;
  private final String sqlState;

  /** Creates a fault with the default remedy of its code. */
  public Fault(FailureCode code, String problem) {
    this(code, problem, code.remedy());
  }

  /**
   * @param problem a sentence that names the object and the cause
   * @param remedy a sentence that says what to do, or empty if the operator can only wait
   */
  public Fault(FailureCode code, String problem, String remedy) {
    this(code, problem, remedy, "");
  }

  public Fault(FailureCode code, String problem, String remedy, String sqlState) {
    super(remedy.isEmpty() ? problem : problem + " " + remedy);
    this.code = code;
    this.problem = problem;
    this.remedy = remedy;
    this.sqlState = sqlState;
  }

  public static Fault config(String problem, String remedy) {
    return new Fault(FailureCode.BAD_CONFIG, problem, remedy);
  }

  public static Fault setup(String problem, String remedy) {
    return new Fault(FailureCode.BAD_SETUP, problem, remedy);
  }

  public static Fault data(String problem, String remedy) {
    return new Fault(FailureCode.BAD_DATA, problem, remedy);
  }

  public static Fault gap(String problem, String remedy) {
    return new Fault(FailureCode.CHANGES_MISSED, problem, remedy);
  }

  public static Fault outage(String problem, String remedy) {
    return new Fault(FailureCode.UNAVAILABLE, problem, remedy);
  }

  public static Fault outage(String problem) {
    return outage(problem, "");
  }

  /** Restores the interrupt flag, by which the host stops its threads, and returns an outage. */
  public static Fault interrupted() {
    Thread.currentThread().interrupt();
    return outage("The host is stopping.");
  }

  /** The same fault, with the place where it happened in front. */
  public Fault in(String place) {
    return new Fault(code, place + ": " + problem, remedy, sqlState);
  }

  public FailureCode code() {
    return code;
  }

  public Kind kind() {
    return code.kind();
  }

  public String problem() {
    return problem;
  }

  public String remedy() {
    return remedy;
  }

  /** PostgreSQL's error code, or empty if the fault did not come from a server. */
  public String sqlState() {
    return sqlState;
  }

  /** Whether the server has refused a value, with an error of the class "data exception". */
  public boolean isDataException() {
    return sqlState.startsWith("22");
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
