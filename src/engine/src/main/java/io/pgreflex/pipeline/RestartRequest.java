package io.pgreflex.pipeline;

/** Ends a run in which nothing is wrong with the source, so that the next can start at once. */
public final class RestartRequest extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public RestartRequest(String reason) {
    super(reason, null, false, false);
  }
}
