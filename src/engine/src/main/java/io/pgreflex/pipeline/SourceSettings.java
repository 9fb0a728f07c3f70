package io.pgreflex.pipeline;

import java.util.List;

/** The keys of one kind of source, as a record that the config is bound to. */
public interface SourceSettings extends KindSettings {
  /**
   * Builds the source. No connection is made, so that a config can be validated anywhere.
   *
   * @throws BadSetting for a mistake in these settings
   */
  Source create(String id);

  /**
   * Describes each thing that the source reads. The list is saved, so that a start notices a
   * change.
   */
  default List<String> tracked() {
    return List.of();
  }

  /**
   * @throws BadSetting if the source would lose its position by no longer having this id
   */
  default void checkRename(String oldId) {}
}
