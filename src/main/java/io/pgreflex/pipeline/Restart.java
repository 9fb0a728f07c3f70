package io.pgreflex.pipeline;

/** Ends a run in which nothing is wrong with the source, so that the next can start at once. */
public final class Restart extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public Restart(String reason) {
    super(reason, null, false, false);
  }
}
