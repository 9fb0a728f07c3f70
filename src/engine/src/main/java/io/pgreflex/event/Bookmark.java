package io.pgreflex.event;

import org.jspecify.annotations.Nullable;

/**
 * The point at which a source resumes after a restart.
 *
 * @param fingerprint text by which the source recognises its server, and so notices a gap. It is
 *     stored in the column {@code memo}
 * @param lastCommit text by which the source recognises the last transaction before the position;
 *     empty if there is none
 * @param gap why the source must not resume from here, if that was found while it ran
 */
public record Bookmark(
    Position position, String fingerprint, String lastCommit, @Nullable String gap) {
  public Bookmark(Position position, String fingerprint) {
    this(position, fingerprint, "", null);
  }

  public Bookmark withGap(@Nullable String cause) {
    return new Bookmark(position, fingerprint, lastCommit, cause);
  }
}
