package io.pgreflex.pipeline.merge;

import io.pgreflex.event.Position;
import io.pgreflex.pipeline.SourceHistory;
import java.util.List;

/**
 * The past of a merge, which is its turn log and the pasts of its members.
 *
 * @param end the start of the first turn that the turn log did not have when the merge was opened
 */
record MergedHistory(Position end, List<SourceHistory> members) implements SourceHistory {
  @Override
  public boolean lacks(Position position) {
    return end.isBefore(position);
  }

  @Override
  public boolean mayHaveLost(long commitMicros) {
    return members.stream().anyMatch(member -> member.mayHaveLost(commitMicros));
  }

  @Override
  public boolean mayHaveGoneBack() {
    return members.stream().anyMatch(SourceHistory::mayHaveGoneBack);
  }
}
