package io.pgreflex.pipeline;

import io.pgreflex.store.Store;
import java.util.UUID;

/**
 * What a host holds while it runs a source.
 *
 * @param epoch see {@link Claim}
 * @param origin the same
 */
public record Tenancy(
    String source, UUID lineage, long epoch, String origin, Store store, Capture capture) {
  public Claim claim(String reaction, UUID reactionLineage, String scope) {
    return new Claim(reaction, source, reactionLineage, epoch, scope, origin);
  }
}
