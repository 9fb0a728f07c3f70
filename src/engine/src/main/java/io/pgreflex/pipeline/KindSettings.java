package io.pgreflex.pipeline;

import io.pgreflex.api.FileOnly;
import io.pgreflex.postgres.ConnectionSettings;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The record that holds the keys of one kind of source or reaction. Its components and their
 * annotations also give the kind's JSON Schema, its secrets and its fields in the console's form.
 */
public interface KindSettings {
  /** The database that the entry reads or writes to, if its kind has the keys of a connection. */
  default @Nullable ConnectionSettings connection() {
    return null;
  }

  /**
   * Refuses the values that only the config file may give, where {@link FileOnly} would refuse too
   * much. The call comes before anything is built from a definition that came through the API.
   *
   * @param written the keys, with their variables not filled in
   * @throws BadSetting for such a value
   */
  default void checkFromApi(Map<String, Object> written) {}
}
