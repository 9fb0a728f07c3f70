package io.pgreflex.yaml;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;

/** Reads a value of any shape, whose text may refer to a message. */
record TreeBinder(ConfigFile file) {
  /**
   * A map, a list, null, a boolean, a number, or text as {@link VariableExpander#split} gives it.
   */
  @Nullable Object read(Node node) {
    if (node instanceof MappingNode mapping) {
      Map<String, @Nullable Object> members = new LinkedHashMap<>();
      MappingEntries.of(mapping, file)
          .forEach((name, entry) -> members.put(name, read(entry.getValueNode())));
      return members;
    }
    if (node instanceof SequenceNode list) {
      return list.getValue().stream().map(this::read).toList();
    }
    ScalarNode scalar = (ScalarNode) node;
    String text = scalar.getValue();
    Object typed = PlainYaml.typed(scalar);
    if (!node.getTag().startsWith(Tag.PREFIX)) {
      file.report(node, "This value starts with !, so it needs quotes.");
    } else if (node.getTag().equals(Tag.NULL)) {
      return null;
    } else if (typed != null) {
      return typed;
    }
    return file.variables().split(text, mistake -> file.report(node, mistake));
  }
}
