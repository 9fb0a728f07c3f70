package io.pgreflex.host.definition;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;

/** What a definition is. Each may refer to those before it. */
public enum DefinitionCategory {
  CONNECTION("connections"),
  SOURCE("sources"),
  QUERY("queries"),
  REACTION("reactions");

  private final String plural;

  DefinitionCategory(String plural) {
    this.plural = plural;
  }

  /** Its key in a config, and its path in the API. */
  public String plural() {
    return plural;
  }

  @JsonValue
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
