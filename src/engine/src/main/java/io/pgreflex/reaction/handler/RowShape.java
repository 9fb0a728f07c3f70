package io.pgreflex.reaction.handler;

import io.pgreflex.event.Relation;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The column readers and record mappers that all the rows of a relation share. */
final class RowShape {
  private final Relation relation;
  private final List<String> names;
  private final List<ColumnReader> readers;
  private final Map<String, ColumnReader> byName = new HashMap<>();
  private final Map<Class<?>, RecordMapper> mappers = new ConcurrentHashMap<>();

  RowShape(Relation relation) {
    this.relation = relation;
    names = relation.columnNames();
    readers = ColumnReader.of(relation.label(), relation.columns());
    readers.forEach(reader -> byName.put(reader.column().name(), reader));
  }

  Relation relation() {
    return relation;
  }

  List<String> names() {
    return names;
  }

  ColumnReader reader(String column) {
    ColumnReader reader = byName.get(column);
    if (reader == null) {
      throw new IllegalArgumentException(
          "The events of %s have no column %s. Their columns are %s."
              .formatted(relation.label(), column, names));
    }
    return reader;
  }

  RecordMapper mapper(Class<?> record) {
    return mappers.computeIfAbsent(record, type -> new RecordMapper(readers, type));
  }
}
