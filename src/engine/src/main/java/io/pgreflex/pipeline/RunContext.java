package io.pgreflex.pipeline;

import io.pgreflex.store.StateStore;
import java.util.UUID;

/**
 * What a host holds while it runs a source.
 *
 * @param epoch see {@link CheckpointOwner}
 * @param origin the same
 */
public record RunContext(
    String source, UUID lineage, long epoch, String origin, StateStore store, Capture capture) {
  public CheckpointOwner checkpointOwner(String reaction, UUID reactionLineage, String scope) {
    return new CheckpointOwner(reaction, source, reactionLineage, epoch, scope, origin);
  }
}
