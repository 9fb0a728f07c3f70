package io.pgreflex.pipeline;

import java.util.function.Function;

/** The keys of one kind of reaction, as a record that the config is bound to. */
public interface ReactionSettings {
  /**
   * Builds the reaction and compiles its templates. It makes no connection, so that a config can be
   * validated anywhere.
   *
   * @throws BadSetting for a mistake in these settings
   */
  Reaction create(Context context);

  /** What the reaction writes to. It is saved, so that a start notices another target. */
  default ReactionTarget target() {
    return ReactionTarget.UNKNOWN;
  }

  /**
   * What a reaction may need besides its own keys.
   *
   * @param beans finds the user's handler by its name; it works once the host is running
   */
  record Context(ReactionOptions options, Function<String, Object> beans) {}
}
