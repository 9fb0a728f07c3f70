package io.pgreflex.host.definition;

import io.pgreflex.host.config.Kinds;
import io.pgreflex.host.config.KnownKind;
import io.pgreflex.yaml.PlainYaml;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A definition as the operator may see it.
 *
 * @param follows the ids of the sources and queries that feed it
 * @param editable whether it was made through the API, rather than in the file
 * @param settings its keys, with the secrets hidden
 * @param problem why a stored definition is not in force, if it is not
 */
public record DefinitionView(
    DefinitionCategory category,
    String id,
    String kind,
    List<String> follows,
    @Nullable String errorHandler,
    boolean editable,
    Map<String, Object> settings,
    @Nullable String problem) {
  /** Whether a new definition can name it as its {@code connection}. */
  public boolean isSourceWithConnection() {
    KnownKind known = category == DefinitionCategory.SOURCE ? Kinds.sources().get(kind) : null;
    return known != null && known.takesConnection();
  }

  public String yaml() {
    return PlainYaml.write(settings);
  }
}
