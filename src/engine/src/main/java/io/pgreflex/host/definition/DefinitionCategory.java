package io.pgreflex.host.definition;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** The four sorts of definition. Each may refer to the sorts before it. */
public enum DefinitionCategory {
  CONNECTION("connections"),
  SOURCE("sources"),
  QUERY("queries"),
  REACTION("reactions");

  private final String plural;

  DefinitionCategory(String plural) {
    this.plural = plural;
  }

  /** The key in a config, and the path in the API. */
  public String plural() {
    return plural;
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
