package io.pgreflex.pipeline;

import io.pgreflex.event.Relation;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The keys of one kind of reaction, as a record that the config is bound to. */
public interface ReactionSettings extends KindSettings {
  /**
   * Builds the reaction and compiles its templates. No connection is made, so that a config can be
   * validated anywhere.
   *
   * @throws BadSetting for a mistake in these settings
   */
  Reaction create(Context context);

  /** The reaction's target is saved, so that a start notices another target. */
  default ReactionTarget target() {
    return ReactionTarget.UNKNOWN;
  }

  /** Why the reaction cannot follow a source, if it cannot. */
  default Optional<String> sourceProblem(String id, SourceSettings source) {
    return Optional.empty();
  }

  /** Throws a fault if the reaction would harm the tables of a source that it follows. */
  default void diagnoseSource(String id, SourceSettings source, List<Relation> tables) {}

  /** The names of the user's handlers that the reaction calls. */
  default List<String> handlers() {
    return List.of();
  }

  /** The user's scripts that the reaction runs. Dev mode watches their folders. */
  default List<Path> scripts() {
    return List.of();
  }

  /** The limit that a key {@code timeoutMs} sets. Every kind has the same default. */
  static Duration timeout(@Nullable Integer timeoutMs) {
    return Duration.ofMillis(timeoutMs == null ? 30_000 : timeoutMs);
  }

  /**
   * The input of a reaction besides its own keys.
   *
   * @param beans finds the user's handler by its name; it works once the host is running
   */
  record Context(ReactionOptions options, Function<String, Object> beans) {}
}
