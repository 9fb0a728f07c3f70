package io.pgreflex.reaction.handler;

import io.pgreflex.event.Relation;
import io.pgreflex.value.Column;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** What is worked out once for all the rows of a relation. */
final class Shape {
  private final Relation relation;
  private final List<String> names;
  private final List<Cell> cells;
  private final Map<String, Cell> byName = new HashMap<>();
  private final Map<Class<?>, Mapper> mappers = new ConcurrentHashMap<>();

  Shape(Relation relation) {
    this.relation = relation;
    names = relation.columns().stream().map(Column::name).toList();
    cells = Cell.of(relation.label(), relation.columns());
    cells.forEach(cell -> byName.put(cell.column().name(), cell));
  }

  Relation relation() {
    return relation;
  }

  List<String> names() {
    return names;
  }

  Cell cell(String column) {
    Cell cell = byName.get(column);
    if (cell == null) {
      throw new IllegalArgumentException(
          "The events of %s have no column %s. Their columns are %s."
              .formatted(relation.label(), column, names));
    }
    return cell;
  }

  Mapper mapper(Class<?> record) {
    return mappers.computeIfAbsent(record, type -> new Mapper(cells, type));
  }
}
