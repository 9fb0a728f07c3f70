package io.pgreflex.event;

import io.pgreflex.value.KnownLabels;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * A table's columns that have an enum within their type. The catalog keeps no trace of a label that
 * was added and then renamed, but the rows of that time have it.
 */
public final class EnumColumns {
  private record Column(int index, Predicate<String> knows) {}

  private final List<Column> columns = new ArrayList<>();

  public EnumColumns(Relation table) {
    for (int i = 0; i < table.columns().size(); i++) {
      int index = i;
      KnownLabels.within(table.columns().get(i).type())
          .ifPresent(knows -> columns.add(new Column(index, knows)));
    }
  }

  public boolean knowLabelsOf(Tuple row) {
    for (Column column : columns) {
      String text = row.isSent(column.index) ? row.text(column.index) : null;
      if (text != null && !column.knows.test(text)) {
        return false;
      }
    }
    return true;
  }

  public boolean isEmpty() {
    return columns.isEmpty();
  }
}
