package io.pgreflex.pipeline;

import io.pgreflex.event.Relation;
import java.util.Set;

/**
 * What has happened to a table since the last run, in a way that the stream does not show.
 *
 * @param columns the names that have come or gone, or whose values or type have changed
 * @param cause a whole sentence
 */
public record TableChange(Relation table, Set<Effect> effects, Set<String> columns, String cause) {
  /** What a change means for the table's followers. One with none only renames or adds columns. */
  public enum Effect {
    /** The table was not captured like this before, so a follower that backfills gets its rows. */
    NEW,
    /** Any of its rows may have come, gone or changed. */
    ROWS,
    /** The values of its {@link #columns} may have changed. */
    VALUES,
    /** Followers that hold no rows have probably missed changes. */
    MISSED
  }

  public boolean has(Effect effect) {
    return effects.contains(effect);
  }

  /** Whether a copy of the whole table must be compared with it. */
  public boolean outdatesCopies() {
    return has(Effect.ROWS) || has(Effect.VALUES);
  }

  public TableChange of(Relation renamed) {
    return new TableChange(renamed, effects, columns, cause);
  }
}
