package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.CopyRows;
import io.pgreflex.postgres.Flight;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TextArray;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The statements for one shape of rows in one table. Rows travel as one text array for each column.
 */
final class Layout {
  /** Stands for {@link Builder#ROW_ID} among the indexes of columns. */
  private static final int ROW_ID = -1;

  private final String table;
  private final Relation shape;
  // By name, the writable columns' types without their modifiers, since a cast to varchar(3) would
  // cut a value in silence where an assignment refuses it.
  private final Map<String, String> types;
  private final List<Integer> columns;
  private final List<Integer> key;

  Layout(String table, Relation shape, Map<String, String> types) {
    this.table = table;
    this.shape = shape;
    this.types = types;
    this.key = shape.isQuery() ? List.of(ROW_ID) : shape.key();
    this.columns =
        IntStream.range(shape.isQuery() ? ROW_ID : 0, shape.columns().size())
            .filter(i -> types.containsKey(name(i)))
            .boxed()
            .toList();
  }

  String table() {
    return table;
  }

  boolean hasKey() {
    return !key.isEmpty();
  }

  /** Whether every value of the event's new row was sent. */
  boolean isComplete(Event event) {
    Tuple row = requireNonNull(event.after());
    for (int i = 0; i < row.size(); i++) {
      if (!row.isSent(i)) {
        return false;
      }
    }
    return true;
  }

  /** Equal for the same row of the table. */
  Object keyOf(Event event, Tuple row) {
    return shape.isQuery() ? (Object) event.identity() : row.only(key);
  }

  void truncate(Flight flight) {
    flight.add("TRUNCATE " + table);
  }

  /** The quickest way in, for rows that the table cannot have yet. */
  void copy(Flight flight, List<Event> inserts) {
    CopyRows rows = new CopyRows();
    for (Event event : inserts) {
      Tuple row = requireNonNull(event.after());
      for (int column : columns) {
        if (column == ROW_ID) {
          rows.add(Tuple.of(Long.toString(event.identity())), 0);
        } else {
          rows.add(row, column);
        }
      }
      rows.endRow();
    }
    flight.addCopy("COPY %s (%s) FROM STDIN".formatted(table, list(columns, this::quoted)), rows);
  }

  void upsert(Flight flight, List<Event> events) {
    List<Integer> others = columns.stream().filter(i -> !key.contains(i)).toList();
    String action =
        others.isEmpty()
            ? "NOTHING"
            : "UPDATE SET " + list(others, i -> quoted(i) + " = excluded." + quoted(i));
    flight.add(
        "INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM %s %s"
            .formatted(
                table,
                list(columns, this::quoted),
                list(columns, i -> value("n", i)),
                unnest("n", columns, 0),
                hasKey() ? "ON CONFLICT (" + list(key, this::quoted) + ") DO " + action : ""),
        arrays(columns, events, Event::after).toArray());
  }

  void delete(Flight flight, List<Event> events) {
    flight.add(
        "DELETE FROM %s t USING %s WHERE %s".formatted(table, unnest("o", match(), 0), matches()),
        arrays(match(), events, Event::oldRow).toArray());
  }

  /** Sets only what was sent, and can change the key. */
  void update(Flight flight, Event event) {
    Tuple after = requireNonNull(event.after());
    List<Integer> sent = columns.stream().filter(i -> i == ROW_ID || after.isSent(i)).toList();
    List<Object> parameters = arrays(sent, List.of(event), Event::after);
    parameters.addAll(arrays(match(), List.of(event), Event::oldRow));
    flight.add(
        "UPDATE %s t SET %s FROM %s, %s WHERE %s"
            .formatted(
                table,
                list(sent, i -> quoted(i) + " = " + value("n", i)),
                unnest("n", sent, 0),
                unnest("o", match(), sent.size()),
                matches()),
        parameters.toArray());
  }

  private List<Integer> match() {
    return hasKey() ? key : columns;
  }

  /** Without a key: one of the rows that are equal in every column, as text since json has no =. */
  private String matches() {
    if (hasKey()) {
      return key.stream()
          .map(i -> "t." + quoted(i) + " = " + value("o", i))
          .collect(joining(" AND "));
    }
    return "(t.tableoid, t.ctid) = (SELECT tableoid, ctid FROM %s e WHERE %s LIMIT 1)"
        .formatted(
            table,
            columns.stream()
                .map(
                    i ->
                        "e.%s::text IS NOT DISTINCT FROM %s::text"
                            .formatted(quoted(i), value("o", i)))
                .collect(joining(" AND ")));
  }

  private String unnest(String alias, List<Integer> of, int parametersBefore) {
    String arrays =
        IntStream.rangeClosed(1, of.size())
            .mapToObj(n -> "$" + (parametersBefore + n) + "::text[]")
            .collect(joining(", "));
    return "unnest(%s) AS %s (%s)".formatted(arrays, alias, list(of, this::quoted));
  }

  private List<Object> arrays(
      List<Integer> of, List<Event> events, Function<Event, @Nullable Tuple> side) {
    List<Tuple> rows = events.stream().map(event -> requireNonNull(side.apply(event))).toList();
    List<Object> arrays = new ArrayList<>();
    for (int column : of) {
      arrays.add(
          column == ROW_ID
              ? TextArray.of(events.stream().map(e -> Tuple.of("" + e.identity())).toList(), 0)
              : TextArray.of(rows, column));
    }
    return arrays;
  }

  private String value(String alias, int column) {
    return alias + "." + quoted(column) + "::" + types.get(name(column));
  }

  private String quoted(int column) {
    return Sql.identifier(name(column));
  }

  private String name(int column) {
    return column == ROW_ID ? Builder.ROW_ID : shape.columns().get(column).name();
  }

  private static String list(List<Integer> columns, Function<Integer, String> each) {
    return columns.stream().map(each).collect(joining(", "));
  }
}
