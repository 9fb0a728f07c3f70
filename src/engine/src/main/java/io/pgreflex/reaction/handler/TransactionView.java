package io.pgreflex.reaction.handler;

import io.pgreflex.api.Change;
import io.pgreflex.api.Transaction;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Position;
import java.time.Instant;
import java.util.Iterator;

/**
 * A transaction that can be iterated once. That holds for a small one too, so that a test finds
 * code that would fail on a large one.
 */
final class TransactionView implements Transaction {
  private final Commit commit;
  private final Iterator<Change> changes;
  private boolean taken;

  TransactionView(Commit commit, Iterator<Change> changes) {
    this.commit = commit;
    this.changes = changes;
  }

  @Override
  public String source() {
    return commit.source();
  }

  @Override
  public Instant commitTime() {
    return commit.time();
  }

  @Override
  public Iterator<Change> iterator() {
    if (taken) {
      throw new IllegalStateException(
          "A transaction can be iterated only once, as it may be larger than memory. To go over a small one again, keep stream().toList().");
    }
    taken = true;
    return changes;
  }

  @Override
  public String toString() {
    return "transaction " + Position.format(commit.lsn()) + " of " + commit.source();
  }
}
