package io.pgreflex.reaction.handler;

import io.pgreflex.event.Relation;
import io.pgreflex.value.ColumnDefinition;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What is worked out once for all the rows of a relation. */
final class RowShape {
  private final Relation relation;
  private final List<String> names;
  private final List<ColumnReader> cells;
  private final Map<String, ColumnReader> byName = new HashMap<>();
  private final Map<Class<?>, RecordMapper> mappers = new ConcurrentHashMap<>();

  RowShape(Relation relation) {
    this.relation = relation;
    names = relation.columns().stream().map(ColumnDefinition::name).toList();
    cells = ColumnReader.of(relation.label(), relation.columns());
    cells.forEach(cell -> byName.put(cell.column().name(), cell));
  }

  Relation relation() {
    return relation;
  }

  List<String> names() {
    return names;
  }

  ColumnReader cell(String column) {
    ColumnReader cell = byName.get(column);
    if (cell == null) {
      throw new IllegalArgumentException(
          "The events of %s have no column %s. Their columns are %s."
              .formatted(relation.label(), column, names));
    }
    return cell;
  }

  RecordMapper mapper(Class<?> record) {
    return mappers.computeIfAbsent(record, type -> new RecordMapper(cells, type));
  }
}
