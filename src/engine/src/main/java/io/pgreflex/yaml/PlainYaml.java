package io.pgreflex.yaml;

import static java.util.Objects.requireNonNullElse;

import java.math.BigDecimal;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Converts between YAML and plain maps, lists and values. Variables stay as they are written. */
public final class PlainYaml {
  private PlainYaml() {}

  public static String write(Map<String, Object> keys) {
    DumperOptions options = new DumperOptions();
    options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
    options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
    options.setIndicatorIndent(2);
    options.setIndentWithIndicator(true);
    options.setSplitLines(false);
    options.setDereferenceAliases(true);
    return new Yaml(options).dump(keys);
  }

  /** Makes maps and lists of a node's mappings and sequences, and converts each scalar. */
  static @Nullable Object tree(
      Node node, ConfigFile file, Function<ScalarNode, @Nullable Object> leaf) {
    if (node instanceof MappingNode mapping) {
      return members(mapping, file, leaf);
    }
    return node instanceof SequenceNode list
        ? list.getValue().stream().map(item -> tree(item, file, leaf)).toList()
        : leaf.apply((ScalarNode) node);
  }

  static Map<String, Object> members(
      MappingNode mapping, ConfigFile file, Function<ScalarNode, @Nullable Object> leaf) {
    Map<String, Object> keys = new LinkedHashMap<>();
    MappingEntries.of(mapping, file)
        .forEach((key, entry) -> keys.put(key, tree(entry.getValueNode(), file, leaf)));
    return keys;
  }

  static @Nullable Object plain(ScalarNode scalar) {
    Object typed = typed(scalar);
    if (typed instanceof BigDecimal number && number.scale() == 0) {
      return number.toBigInteger();
    }
    return scalar.getTag().equals(Tag.NULL) ? null : requireNonNullElse(typed, scalar.getValue());
  }

  /** A boolean or a number, in JSON's spellings only, since to YAML 010 is 8 and no is false. */
  static @Nullable Object typed(ScalarNode scalar) {
    String text = scalar.getValue();
    if (scalar.isPlain() && text.matches("true|false")) {
      return Boolean.valueOf(text);
    }
    return scalar.isPlain() && text.matches("-?(0|[1-9]\\d*)(\\.\\d+)?")
        ? new BigDecimal(text)
        : null;
  }
}
