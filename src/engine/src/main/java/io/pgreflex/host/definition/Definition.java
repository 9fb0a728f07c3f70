package io.pgreflex.host.definition;

import io.pgreflex.host.config.Kinds;
import io.pgreflex.host.config.KnownKind;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One entry of a config, as it was written.
 *
 * @param keys all but {@code id}: maps, lists, text, numbers and booleans
 */
public record Definition(DefinitionCategory category, String id, Map<String, Object> keys) {
  /** The entry that has these keys, {@code id} among them. */
  public static Definition of(DefinitionCategory category, Map<String, Object> entry) {
    Map<String, Object> keys = new LinkedHashMap<>(entry);
    return new Definition(category, Objects.toString(keys.remove("id"), ""), keys);
  }

  /** With its id in front. */
  public Map<String, Object> entry() {
    Map<String, Object> entry = new LinkedHashMap<>(Map.of("id", id));
    keys.forEach(entry::putIfAbsent);
    return entry;
  }

  public Definition with(Map<String, Object> others) {
    return new Definition(category, id, others);
  }

  /** Empty for a connection, a query, and a kind that this host does not have. */
  Optional<KnownKind> kind() {
    String name = String.valueOf(text("kind"));
    return Optional.ofNullable(
        switch (category) {
          case SOURCE -> Kinds.sources().get(name);
          case REACTION -> Kinds.reactions().get(name);
          default -> null;
        });
  }

  public @Nullable String text(String key) {
    return Objects.toString(keys.get(key), null);
  }

  /** The ids under a key that lists sources or queries. */
  public List<String> ids(String key) {
    return keys.get(key) instanceof List<?> list
        ? list.stream()
            .map(item -> String.valueOf(item instanceof Map<?, ?> map ? map.get("sourceId") : item))
            .toList()
        : List.of();
  }

  /** Without the keys, which may hold secrets. */
  @Override
  public String toString() {
    return category + " " + id;
  }
}
