package io.pgreflex.web.console;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.apache.commons.lang3.StringUtils;

/** Turns the fields of the new-trigger form into the keys that a config would have. */
record TriggerForm(Map<String, List<String>> fields) {
  static final List<String> OPERATIONS = List.of("insert", "update", "delete", "truncate");

  private static final String REACTION = "reaction.";

  /** Whether a connection is chosen, as against one that is being typed. */
  boolean reusesConnection() {
    return !text("connection").isEmpty();
  }

  /** The source or query that the reaction follows, if it needs no source of its own. */
  Optional<String> feed() {
    return text("scope").equals("feed") ? Optional.of(text("feed")) : Optional.empty();
  }

  String id() {
    return StringUtils.defaultIfEmpty(text("id"), "trigger");
  }

  Map<String, Object> connection() {
    return connection("");
  }

  /** A source that stands for the connection alone, before anything is chosen. */
  Definition anySource() {
    Map<String, Object> keys = connection();
    keys.put("allTables", true);
    return source(keys);
  }

  Definition source() {
    Map<String, Object> keys = connection();
    if (text("scope").equals("all")) {
      keys.put("allTables", true);
    }
    put(keys, "schemas", all("schemas"));
    put(keys, "tables", all("tables").stream().map(this::table).toList());
    if (all("operations").isEmpty()) {
      throw Fault.config("No operation is ticked.", "Tick at least one.");
    }
    if (!all("operations").containsAll(OPERATIONS)) {
      keys.put("operations", all("operations"));
    }
    for (String key : List.of("publicationName", "slotName")) {
      put(keys, key, StringUtils.defaultIfEmpty(text(key), text("new." + key)));
    }
    boolean tracks = Stream.of("allTables", "schemas", "tables").anyMatch(keys::containsKey);
    if (!tracks && text("publicationName").isEmpty()) {
      throw Fault.config("Nothing is tracked yet.", "Tick a table or a schema.");
    }
    return source(keys);
  }

  Definition reaction(DefinitionCategory category, String followed) {
    if (text("id").isEmpty()) {
      throw Fault.config("The trigger has no name.", "Give it one, such as new-orders.");
    }
    Map<String, Object> keys = new LinkedHashMap<>();
    keys.put("kind", text("kind"));
    keys.put(category.plural(), List.of(followed));
    fields.keySet().stream()
        .filter(name -> name.startsWith(REACTION))
        .forEach(name -> put(keys, name.substring(REACTION.length()), text(name)));
    if (fields.containsKey("target.connection")) {
      keys.putAll(connection("target."));
    }
    Map<String, Object> templates = new LinkedHashMap<>();
    for (String change : List.of("added", "updated", "deleted")) {
      if (!text("template." + change).isEmpty()) {
        templates.put(change, Map.of("template", text("template." + change)));
      }
    }
    if (!templates.isEmpty()) {
      keys.put("defaultTemplate", templates);
    }
    return new Definition(DefinitionCategory.REACTION, id(), keys);
  }

  private Definition source(Map<String, Object> keys) {
    Map<String, Object> all = new LinkedHashMap<>(Map.of("kind", "postgres"));
    all.putAll(keys);
    return new Definition(DefinitionCategory.SOURCE, id() + "-source", all);
  }

  private Map<String, Object> connection(String prefix) {
    Map<String, Object> keys = new LinkedHashMap<>();
    put(keys, "connection", text(prefix + "connection"));
    if (!keys.isEmpty()) {
      return keys;
    }
    for (String key : List.of("host", "port", "database", "user", "sslMode")) {
      put(keys, key, text(prefix + key));
    }
    // Spaces at the ends of a password are part of it.
    put(keys, "password", String.join("", all(prefix + "password")));
    return keys;
  }

  private Object table(String name) {
    Map<String, Object> keys = new LinkedHashMap<>(Map.of("name", name));
    put(keys, "columns", all("columns:" + name));
    put(keys, "where", text("where:" + name));
    return keys.size() == 1 ? name : keys;
  }

  private List<String> all(String name) {
    return fields.getOrDefault(name, List.of());
  }

  private String text(String name) {
    return all(name).stream().findFirst().orElse("").strip();
  }

  private static void put(Map<String, Object> keys, String key, Object value) {
    if (!ObjectUtils.isEmpty(value)) {
      keys.put(key, value);
    }
  }
}
