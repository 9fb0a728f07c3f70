package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TextArray;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The columns of a relation that are written to a table, and the SQL that sends rows of them as
 * text arrays.
 */
final class WrittenColumns {
  /** Stands for {@link KeptResult#ROW_ID} among the indexes of columns. */
  static final int ROW_ID = -1;

  static final String NEW = "new";
  static final String OLD = "old";

  /** By their indexes in the relation. */
  final Map<Integer, TargetTable.Column> byIndex = new LinkedHashMap<>();

  /** The indexes of those that the table does not compute. */
  final List<Integer> columns;

  final List<Integer> key;
  private final String table;

  WrittenColumns(TargetTable target, Relation relation) {
    table = target.name();
    key = relation.isQuery() ? List.of(ROW_ID) : relation.key();
    for (int i = relation.isQuery() ? ROW_ID : 0; i < relation.columns().size(); i++) {
      TargetTable.Column column =
          target.column(i == ROW_ID ? KeptResult.ROW_ID : relation.columnName(i));
      if (column != null && (column.expression() == null || key.contains(i))) {
        byIndex.put(i, column);
      }
    }
    columns = byIndex.keySet().stream().filter(i -> column(i).expression() == null).toList();
  }

  /** The identities of those rows of a query's result that the table has. */
  List<UUID> held(Session session, List<Event> rows) {
    String sql =
        "SELECT r.%s FROM (SELECT %s) r WHERE %s"
            .formatted(alias(NEW, ROW_ID), unnest(NEW, key, 0), exists());
    return session.query(sql, (Object) identities(rows)).stream()
        .map(row -> UUID.fromString(row.text(0)))
        .toList();
  }

  /** The columns that are written, by their indexes in the relation. */
  Map<Integer, TargetTable.Column> values() {
    Map<Integer, TargetTable.Column> values = new LinkedHashMap<>(byIndex);
    values.keySet().removeIf(i -> i == ROW_ID || !columns.contains(i));
    return values;
  }

  /**
   * Looks up the rows of inserts, or of deletes. It gives each one's number with NULL if the table
   * lacks it, or else with whether the table has other values.
   */
  List<ResultRow> lookUp(Session session, List<Event> events) {
    List<Integer> compared = events.get(0).after() == null ? List.of() : columns;
    List<Integer> all = Stream.concat(key.stream(), compared.stream()).distinct().toList();
    // The table may round a value, or pad it, as it stores it.
    String sql =
        """
    SELECT n, (SELECT ROW(%s)::text <> ROW(%s)::text FROM %s t WHERE %s)
    FROM (SELECT %s, generate_series(0, $%s::int) AS n) r"""
            .formatted(
                list(compared, i -> "t." + quoted(i)),
                list(compared, i -> "r." + alias(NEW, i) + "::" + column(i).type()),
                table,
                matches(NEW),
                unnest(NEW, all, 0),
                all.size() + 1);
    List<Object> parameters = arrays(all, events, Event::row);
    parameters.add(events.size() - 1);
    return session.query(sql, parameters.toArray());
  }

  /** OFFSET makes the server look each row up. */
  String exists() {
    return "EXISTS (SELECT FROM %s t WHERE %s OFFSET 0)".formatted(table, matches(NEW));
  }

  String matches(String side) {
    return key.stream()
        .map(i -> "t." + quoted(i) + " = " + value(side, i))
        .collect(joining(" AND "));
  }

  /**
   * The subqueries hide the arrays' lengths. A planner that knew them would join a large batch to
   * the whole table, where looking each row up is quicker.
   */
  static String unnest(String side, List<Integer> of, int parametersBefore) {
    String column = "unnest((SELECT $%s::text[])) AS %s";
    return IntStream.range(0, of.size())
        .mapToObj(n -> column.formatted(parametersBefore + n + 1, alias(side, of.get(n))))
        .collect(joining(", "));
  }

  List<Object> arrays(List<Integer> of, List<Event> events, Function<Event, @Nullable Tuple> side) {
    List<Tuple> rows = events.stream().map(event -> requireNonNull(side.apply(event))).toList();
    List<Object> arrays = new ArrayList<>();
    for (int column : of) {
      arrays.add(column == ROW_ID ? identities(events) : TextArray.of(rows, column));
    }
    return arrays;
  }

  private static byte[] identities(List<Event> events) {
    return TextArray.ofTexts(events.stream().map(event -> event.identity().toString()));
  }

  String value(String side, int column) {
    return "r." + alias(side, column) + "::" + column(column).bareType();
  }

  static String alias(String side, int column) {
    return side + (column - ROW_ID);
  }

  String quoted(int column) {
    return Sql.identifier(column(column).name());
  }

  TargetTable.Column column(int index) {
    return requireNonNull(byIndex.get(index));
  }

  static String list(List<Integer> columns, Function<Integer, String> each) {
    return columns.stream().map(each).collect(joining(", "));
  }
}
