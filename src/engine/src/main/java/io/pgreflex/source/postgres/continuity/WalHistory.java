package io.pgreflex.source.postgres.continuity;

import io.pgreflex.event.Position;
import io.pgreflex.pipeline.SourceHistory;

/**
 * The server's history, as a capture found it when it opened.
 *
 * @param end how much of the log that earlier runs read the server can still have
 */
public record WalHistory(Position end, ServerUptime uptime, boolean mayHaveGoneBack)
    implements SourceHistory {
  @Override
  public boolean lacks(Position position) {
    return end.isBefore(position);
  }

  @Override
  public boolean mayHaveLost(long commitMicros) {
    return commitMicros < uptime.seenAt();
  }
}
