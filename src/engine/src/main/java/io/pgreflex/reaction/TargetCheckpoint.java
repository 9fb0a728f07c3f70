package io.pgreflex.reaction;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.StatementBatch;
import java.util.List;

/** One sink's checkpoint in a PostgreSQL target. The defaults are those of {@link #NONE}. */
interface TargetCheckpoint {
  /** For a shared source, whose broker keeps the position. */
  TargetCheckpoint NONE = new TargetCheckpoint() {};

  /** The marks that the target held when the sink was opened. */
  default List<CheckpointMark> marks() {
    return List.of();
  }

  /** The one among them that only this owner moves. */
  default CheckpointMark markOf(CheckpointOwner owner) {
    return marks().stream()
        .filter(mark -> mark.scope().equals(owner.scope()))
        .findAny()
        .orElse(new CheckpointMark(owner.scope(), Position.ORIGIN));
  }

  /**
   * Adds a statement that returns a row, and locks it, unless another host has taken over or the
   * last commit is gone. A pooled connection may be to a server that was restored meanwhile.
   */
  default void lock(StatementBatch batch, CheckpointMark last) {
    batch.add("SELECT 'held'");
  }

  /** Makes the check of {@link #lock} with no lock, and so with no write. */
  default boolean isHeld(Session session, CheckpointMark last) {
    return true;
  }

  /** Whether a kept table has been dropped or replaced. */
  default boolean hasLostTable(Session session) {
    return false;
  }

  default void record(StatementBatch batch, CheckpointMark mark) {}
}
