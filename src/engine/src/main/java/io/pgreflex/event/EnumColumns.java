package io.pgreflex.event;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.value.ColumnType;
import io.pgreflex.value.NestedLiterals;
import io.pgreflex.value.TypeOrigin;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A table's columns that hold an enum or an array of one. The catalog keeps no trace of a label
 * that was added and then renamed, but the rows of that time have it.
 */
public final class EnumColumns {
  private record Column(int index, ColumnType type, Set<String> labels) {}

  private final List<Column> columns = new ArrayList<>();

  public EnumColumns(Relation table) {
    for (int i = 0; i < table.columns().size(); i++) {
      ColumnType type = table.columns().get(i).type();
      TypeOrigin origin = requireNonNullElse(type.element(), type).origin();
      if (origin != null && origin.form() == TypeOrigin.Form.ENUM) {
        columns.add(new Column(i, type, Set.copyOf(origin.labels())));
      }
    }
  }

  public boolean knowLabelsOf(Tuple row) {
    for (Column column : columns) {
      String text = row.isSent(column.index) ? row.text(column.index) : null;
      if (text != null
          && !knows(
              column,
              column.type.element() == null ? text : NestedLiterals.elements(column.type, text))) {
        return false;
      }
    }
    return true;
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }

  private static boolean knows(Column column, @Nullable Object value) {
    return value instanceof List<?> items
        ? items.stream().allMatch(item -> knows(column, item))
        : value == null || column.labels.contains(value);
  }
}
