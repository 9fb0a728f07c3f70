package io.pgreflex.host;

import static java.util.stream.Collectors.joining;

import io.pgreflex.config.Yamls;
import io.pgreflex.host.defined.Category;
import io.pgreflex.host.defined.Definition;
import io.pgreflex.host.defined.Secrets;
import io.pgreflex.postgres.ConnectionSettings;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Writes the file and the stored definitions as one config. Each secret becomes a variable. */
final class Export {
  private final Map<String, Object> config;
  private final Map<String, Map<String, Object>> connections = new HashMap<>();
  private final Set<String> variables = new LinkedHashSet<>();

  private Export(Blueprint blueprint) {
    Map<String, Object> top = new LinkedHashMap<>(blueprint.basis().text());
    if (!blueprint.additions().isEmpty() && blueprint.names().contains(Blueprint.NAMELESS)) {
      // Or the stored copies, which are still to be deleted, would no longer be this config's.
      top.putIfAbsent("id", Blueprint.NAMELESS);
    }
    top.keySet().removeIf(key -> key.startsWith("x-"));
    Stream.of(Category.values()).forEach(category -> top.remove(category.plural()));
    config = Secrets.replace(top, path -> variable("PGREFLEX", path));
    for (Category category : Category.values()) {
      List<Map<String, Object>> entries =
          Stream.concat(
                  blueprint.basis().entries(category.plural()).stream()
                      .map(keys -> Definition.of(category, keys)),
                  blueprint.additions().stream()
                      .filter(each -> !each.overridden() && each.shown().category() == category)
                      .map(Addition::shown))
              .map(this::entry)
              .toList();
      if (category != Category.CONNECTION && !entries.isEmpty()) {
        config.put(category.plural(), entries);
      }
    }
  }

  static String of(Blueprint blueprint) {
    Export export = new Export(blueprint);
    String note =
        export.variables.stream()
            .map(name -> "#   " + name + "\n")
            .collect(joining("", "# Secrets are left out. Set these variables:\n", ""));
    return (export.variables.isEmpty() ? "" : note) + Yamls.write(export.config);
  }

  /** A file has no named connections, so each user of one gets its keys. */
  private Map<String, Object> entry(Definition definition) {
    Map<String, Object> keys =
        Secrets.replace(definition.entry(), path -> variable(definition.id(), path));
    keys.putAll(connections.getOrDefault(String.valueOf(keys.remove("connection")), Map.of()));
    Map<String, Object> connection = new LinkedHashMap<>(keys);
    connection.keySet().removeIf(key -> !isOfConnection(key));
    connections.put(definition.id(), connection);
    return keys;
  }

  private static boolean isOfConnection(String key) {
    return key.equals("hostname")
        || Stream.of(ConnectionSettings.class.getRecordComponents())
            .map(RecordComponent::getName)
            .anyMatch(key::equals);
  }

  private String variable(String owner, List<String> path) {
    String name =
        (owner + "_" + String.join("_", path))
            .replaceAll("(?<=[a-z])(?=[A-Z])|^(?=\\d)|\\W", "_")
            .toUpperCase(Locale.ROOT);
    while (!variables.add(name)) {
      name += "_";
    }
    return "${" + name + "}";
  }
}
