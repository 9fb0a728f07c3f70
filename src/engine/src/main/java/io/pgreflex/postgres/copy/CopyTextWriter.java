package io.pgreflex.postgres.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ValueText;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes maps or lists as COPY's text, one line for each. */
final class CopyTextWriter {
  private static final ColumnType ARRAY = ColumnType.arrayOf(ColumnType.TEXT);
  private static final int NOT_LOADED = -1;

  private final CopyTarget whole;
  private final CopyTarget table;
  private final CopyOptions options;
  private final Map<String, Integer> indexes = new HashMap<>();
  private final StringBuilder line = new StringBuilder();
  private boolean hasMaps;

  /** Without a list of columns, the keys of the first row choose them. */
  CopyTextWriter(CopyTarget whole, CopyOptions options, @Nullable Object first) {
    this.whole = whole;
    this.options = options;
    this.table =
        options.columns() == null && first instanceof Map<?, ?> map && !map.isEmpty()
            ? whole.only(map.keySet().stream().map(String::valueOf).toList(), FailureCode.BAD_DATA)
            : whole.only(options.columns());
  }

  CopyTarget table() {
    return table;
  }

  byte[] encode(@Nullable Object row) {
    List<?> values = values(row);
    line.setLength(0);
    for (int i = 0; i < values.size(); i++) {
      append(table.columns().get(i), values.get(i));
      line.append(i + 1 < values.size() ? '\t' : '\n');
    }
    return line.toString().getBytes(UTF_8);
  }

  /** A column that no row has is a mistake in a name, and would be loaded as all NULL. */
  void finish() {
    for (int i = 0; hasMaps && i < table.columns().size(); i++) {
      if (!indexes.containsValue(i)) {
        throw Fault.data(
            "no row has the key " + table.columns().get(i).name() + ".",
            "Correct the rows' keys, or columns.");
      }
    }
  }

  private List<?> values(@Nullable Object row) {
    int width = table.columns().size();
    if (row instanceof List<?> list && list.size() == width) {
      return list;
    } else if (row instanceof Map<?, ?> map) {
      hasMaps = true;
      @Nullable Object[] values = new Object[width];
      for (var entry : map.entrySet()) {
        int index = indexes.computeIfAbsent(String.valueOf(entry.getKey()), this::indexOf);
        if (index != NOT_LOADED) {
          values[index] = entry.getValue();
        }
      }
      return Arrays.asList(values);
    }
    throw malformed(
        "it is neither an object nor a list of %d values, for %s.".formatted(width, table.names()));
  }

  private int indexOf(String key) {
    CopyTarget.Field column = whole.column(key);
    int index = column == null ? NOT_LOADED : table.columns().indexOf(column);
    if (index == NOT_LOADED && options.columns() == null) {
      throw malformed("it has the key " + key + ", which the first row has not.");
    }
    return index;
  }

  private void append(CopyTarget.Field column, @Nullable Object value) {
    if (value == null || value.equals(options.nullText())) {
      line.append("\\N");
      return;
    }
    ColumnType type = column.isArray() ? ARRAY : ColumnType.TEXT;
    boolean plain = value instanceof String || value instanceof Boolean;
    String text = plain ? value.toString() : ValueText.format(type, value);
    line.append(
        text.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r"));
  }

  private static CopyScanner.Malformed malformed(String problem) {
    return new CopyScanner.Malformed(Fault.data(problem, "List the columns to load in columns."));
  }
}
