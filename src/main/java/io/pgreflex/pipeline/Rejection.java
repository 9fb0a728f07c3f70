package io.pgreflex.pipeline;

import static java.util.Objects.requireNonNull;

/**
 * Some events of a {@link Sink#write} failed through their own fault. The events before them stand,
 * and the ones after them were not tried.
 */
public final class Rejection extends Exception {
  private static final long serialVersionUID = 1L;

  private final int from;
  private final int to;
  private final boolean passOver;

  private Rejection(int from, int to, boolean passOver, String reason) {
    super(reason, null, false, false);
    this.from = from;
    this.to = to;
    this.passOver = passOver;
  }

  /** The event is retried, then parked, and later events of its key wait behind it. */
  public static Rejection of(int index, String reason) {
    return ofAll(index, index + 1, reason);
  }

  /**
   * The events in [from, to) failed together. They are retried together, then one at a time to find
   * the cause. An empty range blames a large transaction, whose earlier parts are gone.
   */
  public static Rejection ofAll(int from, int to, String reason) {
    return new Rejection(from, to, false, reason);
  }

  /** The event cannot even be tried, as when its template fails. It is kept and passed over. */
  public static Rejection passOver(int index, String reason) {
    return new Rejection(index, index + 1, true, reason);
  }

  public int from() {
    return from;
  }

  public int to() {
    return to;
  }

  public boolean isPassOver() {
    return passOver;
  }

  @Override
  public String getMessage() {
    return requireNonNull(super.getMessage());
  }
}
