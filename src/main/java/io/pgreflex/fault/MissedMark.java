package io.pgreflex.fault;

import java.time.Instant;

/**
 * Says that a reaction has missed changes.
 *
 * @param since when changes were first missed
 * @param cause why they were missed, the last time
 */
public record MissedMark(Instant since, String cause) {
  /** One mark that stands for both. */
  public MissedMark and(MissedMark other) {
    return new MissedMark(
        since.isBefore(other.since) ? since : other.since,
        cause.contains(other.cause) ? cause : cause + " " + other.cause);
  }
}
