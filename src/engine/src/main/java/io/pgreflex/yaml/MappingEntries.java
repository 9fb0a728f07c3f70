package io.pgreflex.yaml;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads the keys of a YAML mapping, with those that {@code <<} merges into it. */
final class MappingEntries {
  private MappingEntries() {}

  static Map<String, NodeTuple> of(MappingNode mapping, ConfigFile file) {
    Map<String, NodeTuple> entries = new LinkedHashMap<>();
    List<Node> merged = new ArrayList<>();
    for (NodeTuple entry : mapping.getValue()) {
      Node value = entry.getValueNode();
      if (!(entry.getKeyNode() instanceof ScalarNode key)) {
        file.report(entry.getKeyNode(), "A key must be text. Quote a value that starts with {.");
      } else if (key.getTag().equals(Tag.MERGE)) {
        merged.addAll(value instanceof SequenceNode list ? list.getValue() : List.of(value));
      } else {
        NodeTuple first = entries.putIfAbsent(key.getValue(), entry);
        if (first != null) {
          int line = first.getKeyNode().getStartMark().getLine() + 1;
          file.report(key, "%s is already given on line %d.".formatted(name(entry), line));
        }
      }
    }
    for (Node other : merged) {
      if (other instanceof MappingNode defaults) {
        of(defaults, file).forEach(entries::putIfAbsent);
      } else {
        file.report(other, "<< takes an alias of a mapping, or a list of them.");
      }
    }
    return entries;
  }

  /** Names a key, unless it has no value or is no word, and so may be part of a password. */
  static String name(NodeTuple entry) {
    String key = ((ScalarNode) entry.getKeyNode()).getValue();
    boolean safe =
        key.matches("[A-Za-z][\\w.-]{0,62}") && !ValueBinder.isAbsent(entry.getValueNode());
    return safe ? "The key " + key : "This key";
  }
}
