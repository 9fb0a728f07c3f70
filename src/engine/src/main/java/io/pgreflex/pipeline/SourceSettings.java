package io.pgreflex.pipeline;

/** The keys of one kind of source, as a record that the config is bound to. */
public interface SourceSettings {
  /**
   * Builds the source. It makes no connection, so that a config can be validated anywhere.
   *
   * @throws BadSetting for a mistake in these settings
   */
  Source create(String id);
}
