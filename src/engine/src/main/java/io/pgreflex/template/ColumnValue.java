package io.pgreflex.template;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import io.pgreflex.value.NestedLiterals;
import io.pgreflex.value.ValueText;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A column that was sent, or an element or a field of one. It is bound as its original bytes. */
record ColumnValue(ColumnType type, Tuple row, int column) implements TemplateValue {
  private static ColumnValue of(ColumnType type, @Nullable String text) {
    return new ColumnValue(type, Tuple.of(text), 0);
  }

  @Override
  public Map<String, TemplateValue> members() {
    String text = text();
    if (text == null) {
      return Map.of();
    }
    return switch (type.kind()) {
      case JSON -> new JsonValue(ExactJson.parse(text)).members();
      case ARRAY -> TemplateValue.numbered(NestedLiterals.elements(type, text), this::element);
      case COMPOSITE -> fields(text);
      default -> Map.of();
    };
  }

  @Override
  public @Nullable String text() {
    return row.text(column);
  }

  @Override
  public void writeJson(JsonGenerator out) throws IOException {
    ExactJson.writeColumn(out, type, text());
  }

  @Override
  public boolean isTrue() {
    String text = text();
    if (text != null && type.name().startsWith("character(")) {
      // An empty char(n) is all padding.
      return !text.chars().allMatch(c -> c == ' ');
    }
    return text != null && new JsonValue(ValueText.parse(type, text)).isTrue();
  }

  @Override
  public String display() {
    return switch (type.kind()) {
      case BOOLEAN, ARRAY, COMPOSITE -> row.isNull(column) ? "" : json();
      default -> TemplateValue.super.display();
    };
  }

  @Override
  public void bindTo(Tuple.Builder parameters) {
    parameters.add(row, column);
  }

  private TemplateValue element(@Nullable Object item) {
    return item instanceof List<?> dimension
        ? of(type, NestedLiterals.array(type, dimension))
        : of(requireNonNull(type.element()), (String) item);
  }

  private Map<String, TemplateValue> fields(String text) {
    Map<String, TemplateValue> members = new LinkedHashMap<>();
    List<@Nullable String> texts = NestedLiterals.fields(type, text);
    for (int i = 0; texts != null && i < texts.size(); i++) {
      ColumnDefinition field = type.fields().get(i);
      members.put(field.name(), of(field.type(), texts.get(i)));
    }
    return members;
  }
}
