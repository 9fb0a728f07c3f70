package io.pgreflex.pipeline;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The keys of one kind of source, as a record that the config is bound to. */
public interface SourceSettings extends KindSettings {
  /**
   * Builds the source. No connection is made, so that a config can be validated anywhere.
   *
   * @throws BadSetting for a mistake in these settings
   */
  Source create(String id);

  /** Describes each thing that the source reads. The list is saved, so a start notices a change. */
  default List<String> tracked() {
    return List.of();
  }

  /** Why the source would lose its position by no longer having this id, if it would. */
  default Optional<String> renameProblem(String oldId) {
    return Optional.empty();
  }

  /** Whether the source gives the changes of tables, in commit order, rather than messages. */
  default boolean hasTables() {
    return false;
  }

  /** The settings with which release 0.1.0 read the tables for a query over several sources. */
  default SourceSettings forFormerReader() {
    return this;
  }

  /** How much the source may keep for each query over several sources. */
  default long relayLogLimitBytes() {
    return 0;
  }

  /** How many of {@code max_connections} a running source holds in its {@link #connection}. */
  default int connectionsHeld() {
    return 1;
  }

  /** Whether the source depends on NOTIFY, whose queue is then monitored. */
  default boolean listens() {
    return false;
  }

  /** Whether the source's senders sign in with this token. */
  default boolean hasToken(@Nullable String token) {
    return false;
  }
}
