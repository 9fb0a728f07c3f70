package io.pgreflex.format;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Relation;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes and reads the member {@code shape} of a typed event. */
final class RelationJson {
  /** PostgreSQL's own limit. */
  static final int MAX_COLUMNS = 1664;

  private RelationJson() {}

  static String write(Relation relation) {
    Map<String, Object> shape = new LinkedHashMap<>();
    shape.put("columns", describe(relation.columns()));
    shape.put("key", relation.key().stream().map(i -> relation.columnName(i)).toList());
    shape.put("wholeOldRow", relation.wholeOldRow());
    return ExactJson.write(shape);
  }

  /** Throws IllegalArgumentException if {@link #write} cannot have written this. */
  static Relation read(String feed, String schema, String name, String json) {
    Object shape = ExactJson.parse(json);
    List<ColumnDefinition> columns = columns(member(shape, "columns", List.class));
    List<String> names = columns.stream().map(ColumnDefinition::name).toList();
    List<?> keyNames = member(shape, "key", List.class);
    List<Integer> key = keyNames.stream().map(each -> names.indexOf(String.valueOf(each))).toList();
    if (key.contains(-1) || columns.size() > MAX_COLUMNS) {
      throw new IllegalArgumentException("its shape is not that of a table");
    }
    return new Relation(
        feed, schema, name, columns, key, member(shape, "wholeOldRow", Boolean.class));
  }

  private static List<Map<String, Object>> describe(List<ColumnDefinition> columns) {
    return columns.stream().map(column -> describe(column.name(), column.type())).toList();
  }

  private static Map<String, Object> describe(@Nullable String name, ColumnType type) {
    Map<String, Object> description = new LinkedHashMap<>();
    if (name != null) {
      description.put("name", name);
    }
    description.put("type", type.name());
    description.put("kind", type.kind().name().toLowerCase(Locale.ROOT));
    if (type.element() != null) {
      description.put("element", describe(null, type.element()));
    }
    if (!type.fields().isEmpty()) {
      description.put("fields", describe(type.fields()));
    }
    return description;
  }

  private static List<ColumnDefinition> columns(List<?> descriptions) {
    return descriptions.stream()
        .map(each -> new ColumnDefinition(member(each, "name", String.class), type(each)))
        .toList();
  }

  private static ColumnType type(Object description) {
    var kind =
        ColumnType.Kind.valueOf(member(description, "kind", String.class).toUpperCase(Locale.ROOT));
    boolean hasFields = ((Map<?, ?>) description).containsKey("fields");
    return new ColumnType(
        member(description, "type", String.class),
        kind,
        kind == ColumnType.Kind.ARRAY ? type(member(description, "element", Map.class)) : null,
        hasFields ? columns(member(description, "fields", List.class)) : List.of());
  }

  private static <T> T member(@Nullable Object object, String name, Class<T> type) {
    if (object instanceof Map<?, ?> members && type.isInstance(members.get(name))) {
      return requireNonNull(type.cast(members.get(name)));
    }
    throw new IllegalArgumentException("its shape lacks " + name);
  }
}
