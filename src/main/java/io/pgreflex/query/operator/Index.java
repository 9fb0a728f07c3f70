package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Footprint;
import io.pgreflex.query.state.LongMap;
import io.pgreflex.query.state.Memory;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The rows of one side of a join, by the hash of their join key. */
final class Index {
  private static final int LONE_BYTES = 24;

  private final Memory memory;
  // A key has a Lone, or a LongMap from id to content.
  private final LongMap<Object> byKey;

  private record Lone(long id, Object content) {}

  Index(Memory memory) {
    this.memory = memory;
    byKey = new LongMap<>(memory);
  }

  void add(long key, Row row) {
    Object content = content(row);
    memory.add(Footprint.of(content));
    Object bucket = byKey.get(key);
    if (bucket == null) {
      byKey.put(key, new Lone(row.id(), content));
      memory.add(LONE_BYTES);
    } else if (bucket instanceof Lone lone) {
      LongMap<Object> rows = new LongMap<>(memory);
      rows.put(lone.id, lone.content);
      rows.put(row.id(), content);
      byKey.put(key, rows);
      memory.add(-LONE_BYTES);
    } else {
      rows(bucket).put(row.id(), content);
    }
  }

  void remove(long key, Row row) {
    memory.add(-Footprint.of(content(row)));
    Object bucket = byKey.get(key);
    if (bucket instanceof Lone) {
      byKey.remove(key);
      memory.add(-LONE_BYTES);
    } else if (bucket != null) {
      LongMap<Object> rows = rows(bucket);
      rows.remove(row.id());
      if (rows.size() == 0) {
        byKey.remove(key);
        rows.release();
      }
    }
  }

  boolean anyMatch(long key, Predicate<Row> test) {
    Object bucket = byKey.get(key);
    if (bucket instanceof Lone lone) {
      return test.test(row(lone.id, lone.content));
    }
    return bucket != null && rows(bucket).anyMatch((id, content) -> test.test(row(id, content)));
  }

  void forEach(long key, Consumer<Row> action) {
    anyMatch(
        key,
        row -> {
          action.accept(row);
          return false;
        });
  }

  // A row straight from a table is held as the array that the table has anyway.
  private static Object content(Row row) {
    return row.slots().length == 1 && row.slots()[0] instanceof byte[] packed
        ? packed
        : row.slots();
  }

  private static Row row(long id, Object content) {
    return new Row(id, content instanceof Object[] slots ? slots : new Object[] {content});
  }

  @SuppressWarnings("unchecked")
  private static LongMap<Object> rows(Object bucket) {
    return (LongMap<Object>) bucket;
  }
}
