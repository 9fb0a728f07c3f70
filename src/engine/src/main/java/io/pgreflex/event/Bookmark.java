package io.pgreflex.event;

import org.jspecify.annotations.Nullable;

/**
 * Where a source goes on after a restart.
 *
 * @param memo whatever the source needs to recognise its server, and so to notice a gap
 * @param lastCommit what the source notes of the last transaction before the position, to know it
 *     again; empty if nothing
 * @param gap why the source must not go on from here, if that was found while it ran
 */
public record Bookmark(Position position, String memo, String lastCommit, @Nullable String gap) {
  public Bookmark(Position position, String memo) {
    this(position, memo, "", null);
  }

  public Bookmark withGap(@Nullable String cause) {
    return new Bookmark(position, memo, lastCommit, cause);
  }
}
