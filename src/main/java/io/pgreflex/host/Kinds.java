package io.pgreflex.host;

import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.log.LogSettings;
import java.util.Map;

/** Each {@code kind} that a config may name, with the record that holds its keys. */
final class Kinds {
  static final Map<String, Class<? extends SourceSettings>> SOURCES = Map.of();

  static final Map<String, Class<? extends ReactionSettings>> REACTIONS =
      Map.of("log", LogSettings.class);

  private Kinds() {}

  /** The database that a source reads. */
  @SuppressWarnings("DoNotCallSuggester")
  static ConnectionSettings connection(SourceSettings settings) {
    throw new IllegalArgumentException("unknown kind of source: " + settings.getClass());
  }
}
