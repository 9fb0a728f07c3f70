package io.pgreflex.host.generate;

import static io.pgreflex.host.generate.GeneratedFile.literal;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.host.generate.DescribedTable.Field;
import io.pgreflex.reaction.script.ScriptValues;
import io.pgreflex.value.ColumnType;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** A script whose argument is a union over the tables. */
record TypeScriptFile(Path file) implements GeneratedFile {
  @Override
  public String render(List<DescribedTable> tables) {
    UniqueIdentifiers names = new UniqueIdentifiers();
    var described = tables.stream().map(table -> table(table, names)).toList();
    return CodeGenerator.render("script.ts.qute", Map.of("tables", described));
  }

  @Override
  public String reactionKeys() {
    return "kind: script, script: " + file;
  }

  private static Map<String, Object> table(DescribedTable table, UniqueIdentifiers names) {
    String row = names.take(UniqueIdentifiers.pascalCase(table.title(), "Table")) + "Row";
    String key = "Pick<%s, %s>".formatted(row, anyOf(table.key()));
    return Map.of(
        "schema", literal(table.relation().schema()),
        "name", literal(table.relation().name()),
        "row", row,
        "oldRow", table.relation().wholeOldRow() ? row : key,
        "large", anyOf(table.fields().stream().filter(Field::large).toList()),
        "fields", table.fields().stream().map(TypeScriptFile::member).toList());
  }

  private static String anyOf(List<Field> fields) {
    return fields.isEmpty()
        ? "never"
        : fields.stream().map(field -> literal(field.name())).collect(joining(" | "));
  }

  private static String member(Field field) {
    String type = type(field.type()) + "[]".repeat(Math.max(0, field.dimensions() - 1));
    return property(field.name()) + (field.nullable() ? "?: " + type + " | null" : ": " + type);
  }

  private static String type(ColumnType type) {
    return switch (type.kind()) {
      case BOOLEAN -> "boolean";
      case JSON -> "Json";
      case ARRAY -> "(" + type(requireNonNull(type.element())) + " | null)[]";
      case COMPOSITE ->
          type.fields().stream()
              .map(field -> property(field.name()) + ": " + type(field.type()) + " | null")
              .collect(joining("; ", "{ ", " }"));
      default -> ScriptValues.isNumber(type) ? "number" : "string";
    };
  }

  private static String property(String name) {
    return name.matches("[A-Za-z_]\\w*") ? name : literal(name);
  }
}
