package io.pgreflex.yaml;

import io.pgreflex.fault.BadSetting;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads the value of one key as the type that its record declares. A mistake gives null. */
record ValueBinder(ConfigFile file, String key) {
  static boolean isAbsent(Node node) {
    return node.getTag().equals(Tag.NULL) && node.getAnchor() == null;
  }

  /** Unless the key is required, a number or the like that is empty counts as left out. */
  @Nullable Object read(Node node, Type type, boolean required) {
    if (type instanceof ParameterizedType generic) {
      Type element = SettingsKey.elementType(generic);
      if (generic.getRawType() == List.class) {
        return list(node, element);
      }
      return generic.getRawType() == Map.class
          ? map(node, element)
          : reject(node, ScalarBinder.unsupported(key, type));
    }
    Class<?> wanted = (Class<?>) type;
    if (wanted == Node.class) {
      return node;
    }
    if (wanted.isRecord() && node instanceof MappingNode mapping) {
      ConfigSection section = new ConfigSection(file, mapping);
      Object value = RecordBinder.bind(wanted, section);
      section.finish();
      return value;
    }
    Function<Object, Object> template = RecordBinder.template(wanted).orElse(null);
    if (template != null) {
      Object tree = PlainYaml.tree(node, file, this::templateLeaf);
      return tree == null || file.hasMistakeIn(node) ? null : template.apply(tree);
    }
    Function<String, Object> conversion =
        wanted.isRecord()
            ? RecordBinder.shorthand(wanted).orElse(null)
            : text -> ScalarBinder.convert(text, wanted, this);
    if (conversion == null) {
      return reject(node, key + " must hold keys and their values.");
    }
    String text = text(node);
    if (text == null) {
      return null;
    }
    if (text.isEmpty() && !required && wanted != String.class) {
      return RecordBinder.empty(wanted);
    }
    try {
      return conversion.apply(text);
    } catch (BadSetting e) {
      return reject(node, String.valueOf(e.getMessage()));
    }
  }

  /** Null, a boolean, a number, or text as {@link VariableExpander#split} gives it. */
  private @Nullable Object templateLeaf(ScalarNode scalar) {
    Object typed = PlainYaml.typed(scalar);
    if (!scalar.getTag().startsWith(Tag.PREFIX)) {
      file.report(scalar, "This value starts with !, so it needs quotes.");
    } else if (scalar.getTag().equals(Tag.NULL)) {
      return null;
    } else if (typed != null) {
      return typed;
    }
    return file.variables().split(scalar.getValue(), mistake -> file.report(scalar, mistake));
  }

  private @Nullable Object list(Node node, Type type) {
    if (!(node instanceof SequenceNode list)) {
      return reject(node, key + " must be a list, such as [a, b].");
    }
    List<@Nullable Object> items = new ArrayList<>();
    list.getValue().forEach(item -> items.add(read(item, type, true)));
    return items.contains(null) ? null : Collections.unmodifiableList(items);
  }

  private @Nullable Object map(Node node, Type type) {
    if (!(node instanceof MappingNode mapping)) {
      return reject(node, key + " must hold keys and their values.");
    }
    Map<String, @Nullable Object> values = new LinkedHashMap<>();
    ValueBinder binder = new ValueBinder(file, "An entry of " + key);
    MappingEntries.of(mapping, file)
        .forEach((name, entry) -> values.put(name, binder.read(entry.getValueNode(), type, true)));
    return values.containsValue(null) ? null : Collections.unmodifiableMap(values);
  }

  private @Nullable String text(Node node) {
    if (!(node instanceof ScalarNode scalar)) {
      return reject(node, key + " must be one value. Quote it if it starts with [ or {.");
    }
    if (isAbsent(node)) {
      return reject(node, key + " has an empty entry.");
    }
    // YAML takes the passwords !abc and &abc for a tag and an anchor, with no text at all.
    if (!node.getTag().startsWith(Tag.PREFIX) || node.getTag().equals(Tag.NULL)) {
      return reject(node, key + " starts with ! or &, so it needs quotes.");
    }
    List<String> mistakes = new ArrayList<>();
    String text = file.variables().substitute(scalar.getValue(), mistakes::add);
    mistakes.forEach(mistake -> file.report(node, mistake));
    return mistakes.isEmpty() ? text : null;
  }

  private @Nullable String reject(Node node, String message) {
    file.report(node, message);
    return null;
  }
}
