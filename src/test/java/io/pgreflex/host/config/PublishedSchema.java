package io.pgreflex.host.config;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.pgreflex.query.QuerySettings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.lang3.StringUtils;

/** Derives docs/pgreflex.schema.json: all the built-in keys, described in the manual's words. */
final class PublishedSchema {
  private PublishedSchema() {}

  static ObjectNode derive() {
    ManualKeys top = ManualKeys.at("configuration.md#top-level-keys");
    ManualKeys workflows = ManualKeys.at("workflows.md");
    ObjectNode root = JsonNodeFactory.instance.objectNode();
    root.put("$schema", "http://json-schema.org/draft-07/schema#").put("title", "pgreflex.yaml");
    ConfigSchema schema = new ConfigSchema(root);
    // A single workflow may have its keys at the top level, where none of them is required.
    root.setAll(schema.mapping(workflows, withWorkflow(ConfigReader.Top.class)));
    root.remove("required");
    Map<String, ObjectNode> items = new TreeMap<>();
    items.put("sources", root.objectNode());
    items.put("queries", schema.mapping(top, List.of(QuerySettings.class, EntryIds.Rename.class)));
    items.put("reactions", root.objectNode());
    items.put("workflows", schema.mapping(workflows, withWorkflow(EntryIds.Id.class)));
    items.forEach(
        (key, item) -> {
          ObjectNode list = ConfigSchema.types("array", "null").set("items", item);
          top.meaning(key).ifPresent(meaning -> list.put("description", meaning));
          root.withObjectProperty("properties").set(key, list);
        });
    schema.addKinds((noun, kind) -> ManualKeys.ofKind(StringUtils.capitalize(noun), kind));
    return root.set("definitions", root.remove("definitions"));
  }

  private static List<Class<?>> withWorkflow(Class<?> record) {
    return List.of(
        record, EntryIds.Rename.class, WorkflowReader.Keys.class, WorkflowSettings.class);
  }
}
