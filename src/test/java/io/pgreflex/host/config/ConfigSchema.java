package io.pgreflex.host.config;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pgreflex.format.FormatSettings;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.testkit.Unchecked;
import io.pgreflex.yaml.ConfigFolder;
import java.lang.reflect.Field;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Derives the JSON Schema of a config from the settings records, by the rules that bind them. The
 * descriptions are those of the manual.
 */
final class ConfigSchema {
  private static final String VARIABLE = "\\$\\{";
  // The records whose keys are described apart from the kinds that use them.
  private static final Map<Class<?>, ManualKeys> HOMES =
      Map.of(
          ConfigReader.Top.class, ManualKeys.at("configuration.md#top-level-keys"),
          ReactionOptions.class, ManualKeys.at("configuration.md#keys-of-every-reaction"),
          ConnectionSettings.class, ManualKeys.at("configuration.md#connections"),
          EntryIds.Id.class, ManualKeys.at("configuration.md#shared-keys"),
          EntryIds.Rename.class, ManualKeys.at("configuration.md#shared-keys"),
          FormatSettings.class, ManualKeys.at("formats.md"),
          QuerySettings.class, ManualKeys.at("queries.md"));

  private final ObjectNode definitions = node();

  private ConfigSchema() {}

  static ObjectNode derive() {
    return new ConfigSchema().root();
  }

  private ObjectNode root() {
    ManualKeys top = HOMES.get(ConfigReader.Top.class);
    ManualKeys flows = ManualKeys.at("workflows.md");
    ObjectNode root = node().put("$schema", "http://json-schema.org/draft-07/schema#");
    root.put("title", "pgreflex.yaml");
    // A single workflow may have its keys at the top level, where none of them is required.
    root.setAll(
        mapping(
            flows,
            ConfigReader.Top.class,
            EntryIds.Rename.class,
            WorkflowReader.Keys.class,
            WorkflowSettings.class));
    root.remove("required");
    Map<String, ObjectNode> lists = new TreeMap<>();
    lists.put(
        "sources", kinds("Source", Kinds.sources(), EntryIds.Id.class, EntryIds.Rename.class));
    lists.put("queries", mapping(top, QuerySettings.class, EntryIds.Rename.class));
    lists.put(
        "reactions",
        kinds(
            "Reaction",
            Kinds.reactions(),
            EntryIds.Id.class,
            EntryIds.Rename.class,
            ReactionOptions.class));
    lists.put(
        "workflows",
        mapping(
            flows,
            EntryIds.Id.class,
            EntryIds.Rename.class,
            WorkflowReader.Keys.class,
            WorkflowSettings.class));
    lists.forEach((key, entry) -> add(root, key, types("array", "null").set("items", entry), top));
    return root.set("definitions", definitions);
  }

  private ObjectNode kinds(String noun, Map<String, ? extends Class<?>> kinds, Class<?>... common) {
    ObjectNode entry = types("object");
    entry.putArray("required").add("kind");
    entry.putObject("properties").set("kind", choice(kinds.keySet().stream().sorted(), VARIABLE));
    ArrayNode cases = entry.putArray("allOf");
    for (String kind : new TreeSet<>(kinds.keySet())) {
      Class<?>[] records =
          Stream.concat(Stream.of(common), Stream.of(ConfigReader.Kind.class, kinds.get(kind)))
              .toArray(Class<?>[]::new);
      ObjectNode rule = cases.addObject();
      ObjectNode condition = rule.putObject("if");
      condition.putArray("required").add("kind");
      condition.putObject("properties").putObject("kind").put("const", kind);
      rule.set("then", mapping(ManualKeys.ofKind(noun, kind), records));
    }
    return entry;
  }

  /** One mapping, from which each of the records takes its keys. */
  private ObjectNode mapping(ManualKeys glossary, Class<?>... records) {
    ObjectNode mapping = types("object", "null").put("additionalProperties", false);
    mapping.putObject("patternProperties").put("^(x-|<<$)", true);
    Stream.of(records).forEach(record -> addKeys(mapping, record, glossary));
    for (Class<?> record : records) {
      JsonIgnoreProperties ignored = record.getAnnotation(JsonIgnoreProperties.class);
      for (String key : ignored == null ? new String[0] : ignored.value()) {
        mapping
            .withObjectProperty("properties")
            .putIfAbsent(key, node().put("description", "Has no effect."));
      }
    }
    return mapping;
  }

  private void addKeys(ObjectNode mapping, Class<?> record, ManualKeys around) {
    ManualKeys glossary = HOMES.getOrDefault(record, around);
    for (RecordComponent component : record.getRecordComponents()) {
      Field field = Unchecked.get(() -> record.getDeclaredField(component.getName()));
      if (field.isAnnotationPresent(JsonUnwrapped.class)) {
        addKeys(mapping, field.getType(), glossary);
      } else if (field.getType() != ConfigFolder.class
          && !field.isAnnotationPresent(JsonIgnore.class)) {
        boolean optional =
            component.getAnnotatedType().isAnnotationPresent(Nullable.class)
                || field.getGenericType() instanceof ParameterizedType;
        if (add(mapping, field.getName(), value(field.getGenericType(), glossary), glossary)
            && !optional) {
          mapping.withArrayProperty("required").add(field.getName());
        }
        JsonAlias aliases = field.getAnnotation(JsonAlias.class);
        for (String alias : aliases == null ? new String[0] : aliases.value()) {
          add(mapping, alias, value(field.getGenericType(), glossary), glossary);
        }
      }
    }
  }

  /** Whether the key is new there. */
  private static boolean add(
      ObjectNode mapping, String key, ObjectNode value, ManualKeys glossary) {
    glossary.meaning(key).ifPresent(meaning -> value.put("description", meaning));
    return mapping.withObjectProperty("properties").putIfAbsent(key, value) == null;
  }

  private ObjectNode value(Type type, ManualKeys glossary) {
    if (type instanceof ParameterizedType generic) {
      Type[] arguments = generic.getActualTypeArguments();
      ObjectNode element = value(arguments[arguments.length - 1], glossary);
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
      Stream<String> names =
          Stream.of(wanted.getEnumConstants())
              .map(
                  constant ->
                      ((Enum<?>) constant).name().toLowerCase(Locale.ROOT).replace('_', '-'));
      // Letter case does not count, and a pattern cannot say that. So capitals are let through.
      return choice(names, "^$|[A-Z]|" + VARIABLE);
    }
    return wanted.isRecord() ? record(wanted, glossary) : node();
  }

  private ObjectNode record(Class<?> type, ManualKeys glossary) {
    ObjectNode mapping = mapping(glossary, type);
    if (hasFactory(type, "template", Object.class)) {
      mapping.remove("type");
    } else if (hasFactory(type, "of", String.class)) {
      mapping.withArrayProperty("type").add("string").add("number");
    }
    return define(type.getName().replace("io.pgreflex.", "").replace('$', '.'), mapping);
  }

  private static boolean hasFactory(Class<?> type, String name, Class<?> from) {
    return Stream.of(type.getMethods())
        .anyMatch(
            m -> m.getName().equals(name) && List.of(m.getParameterTypes()).equals(List.of(from)));
  }

  private ObjectNode define(String name, ObjectNode schema) {
    definitions.putIfAbsent(name, schema);
    return node().put("$ref", "#/definitions/" + name);
  }

  private static ObjectNode choice(Stream<String> names, String otherwise) {
    ObjectNode choice = node();
    ArrayNode forms = choice.putArray("anyOf");
    names.forEachOrdered(forms.addObject().putArray("enum")::add);
    forms.add(types("string", "null").put("pattern", otherwise));
    return choice;
  }

  private static ObjectNode types(String... names) {
    ObjectNode schema = node();
    Stream.of(names).forEachOrdered(schema.putArray("type")::add);
    return schema;
  }

  private static ObjectNode node() {
    return JsonNodeFactory.instance.objectNode();
  }
}
