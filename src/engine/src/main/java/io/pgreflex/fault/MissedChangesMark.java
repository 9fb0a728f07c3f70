package io.pgreflex.fault;

import java.time.Instant;
import org.eclipse.microprofile.openapi.annotations.media.Schema;

/**
 * Records that a reaction has missed changes.
 *
 * @param since when changes were first missed
 * @param cause why they were missed, the last time
 */
@Schema(name = "MissedMark")
public record MissedChangesMark(Instant since, String cause) {
  /** Merges two marks. */
  public MissedChangesMark and(MissedChangesMark other) {
    return new MissedChangesMark(
        since.isBefore(other.since) ? since : other.since,
        cause.contains(other.cause) ? cause : cause + " " + other.cause);
  }
}
