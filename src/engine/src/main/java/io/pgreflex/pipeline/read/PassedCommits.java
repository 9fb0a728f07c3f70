package io.pgreflex.pipeline.read;

import io.pgreflex.event.Commit;
import io.pgreflex.pipeline.TableReader;
import io.pgreflex.pipeline.TransactionSnapshot;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Set;

/** The latest transactions that have passed a follower, until a snapshot has included them. */
final class PassedCommits {
  private static final int MAX_KEPT = 4096;

  private final Deque<Integer> xids = new ArrayDeque<>();
  // Those from before the start are not known, and nor are any that had to make room.
  private boolean incomplete = true;

  void add(Commit commit) {
    if (xids.isEmpty() || xids.getLast() != commit.xid()) {
      xids.add(commit.xid());
    }
    if (xids.size() > MAX_KEPT) {
      xids.removeFirst();
      incomplete = true;
    }
  }

  /** The request for a read that starts now. Call {@link #doubt} if that read is not used. */
  TableReader.Request request(TableRead read, long maxBytes) {
    var request =
        new TableReader.Request(read.table, read.where, maxBytes, Set.copyOf(xids), incomplete);
    incomplete = false;
    return request;
  }

  void doubt() {
    incomplete = true;
  }

  void removeIncluded(TransactionSnapshot snapshot) {
    xids.removeIf(snapshot::includes);
  }
}
