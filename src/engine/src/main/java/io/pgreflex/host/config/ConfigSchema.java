package io.pgreflex.host.config;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pgreflex.api.Description;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.yaml.RecordBinder;
import io.pgreflex.yaml.SettingsKey;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Derives JSON Schema from settings records, by the rules that bind them. The tests derive the
 * published schema with it, and a host adds the kinds that the published schema does not have.
 */
public final class ConfigSchema {
  private static final String VARIABLE = "\\$\\{";

  private static final List<Class<?>> SOURCE_KEYS =
      List.of(EntryIds.Id.class, EntryIds.Rename.class, ConfigReader.Kind.class);
  private static final List<Class<?>> REACTION_KEYS =
      List.of(
          EntryIds.Id.class, EntryIds.Rename.class, ReactionOptions.class, ConfigReader.Kind.class);

  /** Describes the keys that have no {@link Description}. */
  interface Glossary {
    Optional<String> meaning(String key);

    default Glossary within(Class<?> record) {
      return this;
    }
  }

  private final ObjectNode root;
  private final Set<Class<?>> described = new HashSet<>();

  ConfigSchema(ObjectNode root) {
    this.root = root;
  }

  /** Adds the kinds on the class path that a schema lacks, and returns it. */
  public static ObjectNode complete(ObjectNode published) {
    ConfigSchema schema = new ConfigSchema(published);
    String shared = "/properties/%ss/items/allOf/0/then/properties";
    schema.addKinds((noun, kind) -> new SharedKeys(published.at(shared.formatted(noun)), true));
    return published;
  }

  /** Takes the meanings of the keys that all kinds have from a kind that is described already. */
  private record SharedKeys(JsonNode described, boolean isShared) implements Glossary {
    @Override
    public Optional<String> meaning(String key) {
      return Optional.ofNullable(
          isShared ? described.path(key).path("description").textValue() : null);
    }

    @Override
    public Glossary within(Class<?> record) {
      return new SharedKeys(described, REACTION_KEYS.contains(record));
    }
  }

  /** The function gives a glossary for "source" or "reaction" and the name of a kind. */
  void addKinds(BiFunction<String, String, Glossary> glossaries) {
    addKinds("source", Kinds.sources(), SOURCE_KEYS, glossaries);
    addKinds("reaction", Kinds.reactions(), REACTION_KEYS, glossaries);
  }

  private void addKinds(
      String noun,
      Map<String, KnownKind> kinds,
      List<Class<?>> shared,
      BiFunction<String, String, Glossary> glossaries) {
    ObjectNode entry = root.withObject("/properties/" + noun + "s/items");
    entry.setAll(types("object"));
    entry.putArray("required").add("kind");
    entry.putObject("properties").set("kind", choice(kinds.keySet(), VARIABLE));
    ArrayNode rules = entry.withArrayProperty("allOf");
    List<String> present = rules.findValuesAsText("const");
    for (KnownKind kind : kinds.values()) {
      if (!present.contains(kind.name())) {
        ObjectNode rule = rules.addObject();
        rule.putObject("if").putArray("required").add("kind");
        rule.withObject("/if/properties/kind").put("const", kind.name());
        List<Class<?>> records = Stream.concat(shared.stream(), kind.records().stream()).toList();
        rule.set("then", mapping(glossaries.apply(noun, kind.name()), records));
      }
    }
  }

  /** One mapping, from which each of the records takes its keys. */
  ObjectNode mapping(Glossary glossary, List<Class<?>> records) {
    ObjectNode mapping = types("object", "null").put("additionalProperties", false);
    mapping.putObject("patternProperties").put("^(x-|<<$)", true);
    for (Class<?> record : records) {
      SettingsKey.allOf(record).forEach(key -> addKey(mapping, key, glossary.within(record)));
    }
    for (Class<?> record : records) {
      JsonIgnoreProperties ignored = record.getAnnotation(JsonIgnoreProperties.class);
      for (String key : ignored == null ? new String[0] : ignored.value()) {
        ObjectNode noEffect = node().put("description", "Has no effect.");
        mapping.withObjectProperty("properties").putIfAbsent(key, noEffect);
      }
    }
    return mapping;
  }

  private void addKey(ObjectNode mapping, SettingsKey key, Glossary around) {
    Glossary glossary = around.within(key.component().getDeclaringRecord());
    if (key.isRequired() && !mapping.path("properties").has(key.name())) {
      mapping.withArrayProperty("required").add(key.name());
    }
    for (String spelling : key.spellings()) {
      ObjectNode value = value(key.type(), glossary);
      key.annotation(Description.class)
          .map(Description::value)
          .or(() -> glossary.meaning(spelling))
          .ifPresent(meaning -> value.put("description", meaning));
      mapping.withObjectProperty("properties").putIfAbsent(spelling, value);
    }
  }

  private ObjectNode value(Type type, Glossary glossary) {
    if (type instanceof ParameterizedType generic) {
      ObjectNode element = value(SettingsKey.elementType(generic), glossary);
      return generic.getRawType().equals(List.class)
          ? types("array", "null").set("items", element)
          : types("object", "null").set("additionalProperties", element);
    }
    Class<?> wanted = (Class<?>) type;
    if (wanted == String.class || wanted == Path.class) {
      // YAML's guess at a type plays no part, so 0123 is a password.
      return define("text", types("string", "number", "boolean", "null"));
    } else if (Set.of(Integer.class, int.class, Long.class, long.class).contains(wanted)) {
      return define(
          "integer", types("integer", "string", "null").put("pattern", "^[-+]?\\d*$|" + VARIABLE));
    } else if (wanted == Boolean.class || wanted == boolean.class) {
      String words = "^(true|false|yes|no|on|off|)$|[A-Z]|" + VARIABLE;
      return define("switch", types("boolean", "string", "null").put("pattern", words));
    } else if (wanted.isEnum()) {
      // Letter case does not count, and a pattern cannot say that. So capitals are let through.
      return choice(SettingsKey.choices(wanted), "^$|[A-Z]|" + VARIABLE);
    }
    return wanted.isRecord() ? record(wanted, glossary) : node();
  }

  private ObjectNode record(Class<?> type, Glossary glossary) {
    String name = type.getName().replace("io.pgreflex.", "").replace('$', '.');
    // A record may contain itself.
    if (!described.add(type)) {
      return reference(name);
    }
    ObjectNode mapping = mapping(glossary, List.of(type));
    if (RecordBinder.template(type).isPresent()) {
      mapping.remove("type");
    } else if (RecordBinder.shorthand(type).isPresent()) {
      mapping.withArrayProperty("type").add("string").add("number");
    }
    return define(name, mapping);
  }

  private ObjectNode define(String name, ObjectNode schema) {
    root.withObjectProperty("definitions").putIfAbsent(name, schema);
    return reference(name);
  }

  private static ObjectNode reference(String name) {
    return node().put("$ref", "#/definitions/" + name);
  }

  private static ObjectNode choice(Collection<String> names, String otherwise) {
    ObjectNode choice = node();
    ArrayNode forms = choice.putArray("anyOf");
    names.forEach(forms.addObject().putArray("enum")::add);
    forms.add(types("string", "null").put("pattern", otherwise));
    return choice;
  }

  static ObjectNode types(String... names) {
    ObjectNode schema = node();
    Stream.of(names).forEachOrdered(schema.putArray("type")::add);
    return schema;
  }

  private static ObjectNode node() {
    return JsonNodeFactory.instance.objectNode();
  }
}
