package io.pgreflex.host.definition;

import static java.util.stream.Collectors.joining;

import io.pgreflex.host.config.ConfigInput;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.yaml.PlainYaml;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Writes the file and the stored definitions as one config. Each secret becomes a variable. */
public final class ConfigExport {
  private final Map<String, Object> config;
  private final Map<String, Map<String, Object>> connections = new HashMap<>();
  private final Set<String> variables = new LinkedHashSet<>();

  private ConfigExport(EffectiveConfig effective) {
    ConfigInput file = effective.file().input();
    Map<String, Object> top = new LinkedHashMap<>(file.text());
    if (!effective.stored().isEmpty()
        && effective.home().names().contains(DefinitionHome.NAMELESS)) {
      // Without this id, the stored copies that are yet to be deleted would be another config's.
      top.putIfAbsent("id", DefinitionHome.NAMELESS);
    }
    top.keySet().removeIf(key -> key.startsWith("x-"));
    Stream.of(DefinitionCategory.values()).forEach(category -> top.remove(category.plural()));
    config = SecretKeys.replace(top, path -> variable("PGREFLEX", path));
    for (DefinitionCategory category : DefinitionCategory.values()) {
      List<Map<String, Object>> entries = new ArrayList<>();
      file.entries(category.plural())
          .forEach(keys -> entries.add(entry(Definition.of(category, keys))));
      effective.stored().stream()
          .filter(each -> !each.overridden() && each.shown().category() == category)
          .forEach(each -> entries.add(entry(each.shown())));
      if (category != DefinitionCategory.CONNECTION && !entries.isEmpty()) {
        config.put(category.plural(), entries);
      }
    }
  }

  public static String of(EffectiveConfig effective) {
    ConfigExport export = new ConfigExport(effective);
    String note = "# Secrets are left out. Set these variables:\n";
    String names = export.variables.stream().map(name -> "#   " + name + "\n").collect(joining());
    return (names.isEmpty() ? "" : note + names) + PlainYaml.write(export.config);
  }

  /** A file has no named connections, so each user of one gets its keys. */
  private Map<String, Object> entry(Definition definition) {
    Map<String, Object> keys =
        SecretKeys.replace(definition.entry(), path -> variable(definition.id(), path));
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
