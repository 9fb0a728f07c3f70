package io.pgreflex.pipeline;

import java.util.UUID;

/**
 * Identifies the checkpoint that a sink keeps.
 *
 * @param lineage names this reaction on this source for as long as it stays in the config
 * @param epoch grows each time that a host takes over the source. A target that has seen a greater
 *     one must refuse this sink
 * @param scope the mark that only this sink moves, and so can lock
 * @param origin the databases that the source reads, which tell two deployments with the same ids
 *     apart
 */
public record CheckpointOwner(
    String reaction, String source, UUID lineage, long epoch, String scope, String origin) {
  private static final UUID NOBODY = new UUID(0, 0);

  /** For a shared source, whose hosts all write at once and keep no checkpoint in a target. */
  public static CheckpointOwner unfenced(String reaction, String source, String scope) {
    return new CheckpointOwner(reaction, source, NOBODY, 0, scope, "");
  }

  /** The text that marks a reaction's transactions. Another config may use the same reaction id. */
  public static String signature(String source, String reaction) {
    return source + " " + reaction;
  }

  /** Names the checkpoint in a target that stores it under a single key. */
  public String key() {
    return isFenced() ? lineage.toString() : source + ":" + reaction;
  }

  public boolean isFenced() {
    return !lineage.equals(NOBODY);
  }
}
