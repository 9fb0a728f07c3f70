package io.pgreflex.pipeline;

import io.pgreflex.event.Position;
import io.pgreflex.store.BacklogConnection;
import io.pgreflex.store.SavedSource;
import io.pgreflex.store.StateStore;
import java.util.UUID;

/** What a host holds during one run of an ordered source. See {@link CheckpointOwner#origin}. */
public record RunContext(
    String source,
    SavedSource.LeaseTerm term,
    String origin,
    StateStore store,
    BacklogConnection backlogs,
    Capture capture,
    HostClock clock) {
  /** The position that this run reads from. */
  public Position start() {
    return capture.start().position();
  }

  public CheckpointOwner checkpointOwner(String reaction, UUID lineage, String scope) {
    return new CheckpointOwner(reaction, source, lineage, term.epoch(), scope, origin);
  }
}
