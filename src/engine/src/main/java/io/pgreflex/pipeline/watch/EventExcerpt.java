package io.pgreflex.pipeline.watch;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An event that is small enough to keep. A column that had to be cut becomes text. */
final class EventExcerpt {
  private static final int MAX_BYTES = 16 * 1024;
  private static final int MIN_VALUE_BYTES = 32;

  private EventExcerpt() {}

  static Event of(Event event) {
    if (event.bytes() <= MAX_BYTES) {
      return event;
    }
    Relation shape = event.relation();
    List<ColumnDefinition> columns = new ArrayList<>(shape.columns());
    Tuple before = cut(event.before(), columns);
    Tuple after = cut(event.after(), columns);
    var small =
        new Relation(
            shape.feed(), shape.schema(), shape.name(), columns, shape.key(), shape.wholeOldRow());
    return new Event(
        event.commit(), event.ordinal(), small, event.operation(), before, after, event.identity());
  }

  private static @Nullable Tuple cut(@Nullable Tuple row, List<ColumnDefinition> columns) {
    if (row == null) {
      return null;
    }
    int room = Math.max(MIN_VALUE_BYTES, MAX_BYTES / 2 / row.size());
    Tuple.Builder cut = new Tuple.Builder(row.size());
    for (int i = 0; i < row.size(); i++) {
      if (row.isSent(i) && !row.isNull(i) && row.length(i) > room) {
        cut.add(start(row, i, room) + "… (" + row.length(i) + " bytes)");
        columns.set(i, new ColumnDefinition(columns.get(i).name(), ColumnType.TEXT));
      } else {
        cut.add(row, i);
      }
    }
    return cut.build();
  }

  private static String start(Tuple row, int column, int room) {
    int length = room;
    // Back to the first byte of a character.
    while (length > 0 && (row.bytes()[row.offset(column) + length] & 0xC0) == 0x80) {
      length--;
    }
    return new String(row.bytes(), row.offset(column), length, UTF_8);
  }
}
