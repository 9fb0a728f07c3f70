package io.pgreflex.host.orphan;

import io.pgreflex.fault.MissedChangesMark;
import org.jspecify.annotations.Nullable;

/**
 * An entry that has left the config, and whose saved state is kept. A figure that does not apply,
 * or that cannot be told now, is null.
 *
 * @param kind source, workflow, query or reaction
 * @param source the pipeline that it was part of
 */
public record Orphan(
    String kind,
    String id,
    String source,
    @Nullable Long retainedWalBytes,
    @Nullable Long backlogEvents,
    @Nullable Long backlogBytes,
    @Nullable Long backlogLimitBytes,
    @Nullable Long deadLetters,
    @Nullable MissedChangesMark missedChanges,
    String detail) {
  public static final String STATE = "orphaned";

  public String remedy() {
    return "Put it back to go on, or remove it with `pgreflex forget " + id + "`.";
  }
}
