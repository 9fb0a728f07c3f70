package io.pgreflex.template;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.Column;
import io.pgreflex.value.Json;
import io.pgreflex.value.Literals;
import io.pgreflex.value.Type;
import io.pgreflex.value.Values;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A column that was sent, or an element or a field of one. It binds as the bytes that came. */
record Cell(Type type, Tuple row, int column) implements Value {
  private static Cell of(Type type, @Nullable String text) {
    return new Cell(type, Tuple.of(text), 0);
  }

  @Override
  public Map<String, Value> members() {
    String text = text();
    if (text == null) {
      return Map.of();
    }
    return switch (type.kind()) {
      case JSON -> new Plain(Json.parse(text)).members();
      case ARRAY -> Value.numbered(Literals.elements(type, text), this::element);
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
    Json.writeColumn(out, type, text());
  }

  @Override
  public boolean isTrue() {
    String text = text();
    if (text != null && type.name().startsWith("character(")) {
      // An empty char(n) is all padding.
      return !text.chars().allMatch(c -> c == ' ');
    }
    return text != null && new Plain(Values.parse(type, text)).isTrue();
  }

  @Override
  public String display() {
    return switch (type.kind()) {
      case BOOLEAN, ARRAY, COMPOSITE -> row.isNull(column) ? "" : json();
      default -> Value.super.display();
    };
  }

  @Override
  public void bindTo(Tuple.Builder parameters) {
    parameters.add(row, column);
  }

  private Value element(@Nullable Object item) {
    return item instanceof List<?> dimension
        ? of(type, Literals.array(type, dimension))
        : of(requireNonNull(type.element()), (String) item);
  }

  private Map<String, Value> fields(String text) {
    Map<String, Value> members = new LinkedHashMap<>();
    List<@Nullable String> texts = Literals.fields(type, text);
    for (int i = 0; texts != null && i < texts.size(); i++) {
      Column field = type.fields().get(i);
      members.put(field.name(), of(field.type(), texts.get(i)));
    }
    return members;
  }
}
