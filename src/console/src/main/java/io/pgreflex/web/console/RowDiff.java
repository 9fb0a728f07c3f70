package io.pgreflex.web.console;

import io.pgreflex.event.Event;
import io.pgreflex.event.Tuple;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** An event's row before and after, column by column. */
record RowDiff(boolean hasBefore, boolean hasAfter, List<Field> fields) {
  record Field(String name, Cell before, Cell after, boolean changed) {}

  /** The text of an absent cell stands for a value that is not there. */
  record Cell(String text, boolean absent) {
    private static final Cell NULL = new Cell("NULL", true);
    private static final Cell NOT_SENT = new Cell("not sent", true);

    static Cell of(@Nullable Tuple row, int column, int maxLength) {
      if (row == null || !row.isSent(column)) {
        return NOT_SENT;
      }
      String text = row.text(column);
      return text == null ? NULL : new Cell(StringUtils.abbreviate(text, "…", maxLength), false);
    }
  }

  private static final int MAX_VALUE = 10_000;
  private static final int MAX_SUMMARY = 160;

  static RowDiff of(Event event) {
    Tuple before = event.oldRow();
    Tuple after = event.after();
    List<Field> fields = new ArrayList<>();
    int columns = before == null && after == null ? 0 : event.relation().columns().size();
    for (int i = 0; i < columns; i++) {
      boolean changed =
          before != null
              && after != null
              && before.isSent(i)
              && after.isSent(i)
              && !before.sameAs(i, after, i);
      String name = event.relation().columns().get(i).name();
      fields.add(
          new Field(name, Cell.of(before, i, MAX_VALUE), Cell.of(after, i, MAX_VALUE), changed));
    }
    return new RowDiff(before != null, after != null, fields);
  }

  /** The row in one line. */
  public String summary() {
    List<String> parts = new ArrayList<>();
    for (Field field : fields) {
      Cell shown = hasAfter ? field.after() : field.before();
      if (!shown.equals(Cell.NOT_SENT)) {
        String was = field.changed() ? field.before().text() + " → " : "";
        parts.add(field.name() + ": " + was + shown.text());
      }
    }
    return StringUtils.abbreviate(String.join(", ", parts), "…", MAX_SUMMARY);
  }
}
