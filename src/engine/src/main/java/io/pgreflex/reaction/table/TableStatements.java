package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.SparedRows;
import io.pgreflex.postgres.CopyRows;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.postgres.TextArray;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The statements that write one relation to one table. Each column is sent as a text array. */
final class TableStatements {
  /** Stands for {@link TableCreator#ROW_ID} among the indexes of columns. */
  private static final int ROW_ID = -1;

  private static final String NEW = "new";
  private static final String OLD = "old";

  private final String table;
  private final Relation relation;
  // The writable columns' types, by name and without modifiers. A cast to varchar(3) would silently
  // truncate a value that an assignment refuses.
  private final Map<String, String> types;
  private final List<Integer> columns;
  private final List<Integer> key;

  TableStatements(String table, Relation relation, Map<String, String> types) {
    this.table = table;
    this.relation = relation;
    this.types = types;
    this.key = relation.isQuery() ? List.of(ROW_ID) : relation.key();
    this.columns =
        IntStream.range(relation.isQuery() ? ROW_ID : 0, relation.columns().size())
            .filter(i -> types.containsKey(name(i)))
            .boxed()
            .toList();
  }

  String name() {
    return table;
  }

  Relation relation() {
    return relation;
  }

  boolean hasKey() {
    return !key.isEmpty();
  }

  List<String> keyNames() {
    return key.stream().map(this::name).toList();
  }

  /** The columns that the event's new row has a value or NULL for. */
  List<Integer> sent(Event event) {
    Tuple row = requireNonNull(event.after());
    return row.isAllSent()
        ? columns
        : columns.stream().filter(column -> column == ROW_ID || row.isSent(column)).toList();
  }

  boolean isComplete(Event event) {
    return sent(event).size() == columns.size();
  }

  /** Returns equal objects for the same row of the table. */
  Object keyOf(Event event, Tuple row) {
    return relation.isQuery() ? event.identity() : row.only(key);
  }

  /** A refill deletes, so that the table's readers neither wait nor see it empty. */
  void truncate(StatementBatch batch, Event event) {
    String delete = "DELETE FROM " + table;
    if (SparedRows.isShape(relation)) {
      SparedRows spared = SparedRows.of(event);
      String others =
          " WHERE %1$s::uuid BETWEEN $1 AND $2 AND %1$s::uuid NOT IN (SELECT unnest($3::uuid[]))";
      batch.add(
          delete + others.formatted(TableCreator.ROW_ID),
          spared.first(),
          spared.last(),
          spared.identities());
    } else if (!event.identity().equals(Event.NO_IDENTITY)) {
      batch.add(
          delete + " WHERE (%s::uuid <= $1) IS NOT TRUE".formatted(TableCreator.ROW_ID),
          event.identity());
    } else {
      batch.add(event.isBackfill() ? delete : "TRUNCATE " + table);
    }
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

  /** The fastest way to insert, for rows that the table cannot have yet. */
  void copy(StatementBatch batch, List<Event> inserts) {
    CopyRows rows =
        batch.copy("COPY %s (%s) FROM STDIN".formatted(table, list(columns, this::quoted)));
    for (Event event : inserts) {
      Tuple row = requireNonNull(event.after());
      for (int column : columns) {
        if (column == ROW_ID) {
          rows.add(Tuple.of(event.identity().toString()), 0);
        } else {
          rows.add(row, column);
        }
      }
      rows.endRow();
    }
    rows.end();
  }

  /** Upserts rows that have different keys and were all sent with the same columns. */
  void put(StatementBatch batch, List<Event> events) {
    if (!isComplete(events.get(0))) {
      update(batch, events);
      return;
    }
    String sql = rows();
    String insert = insert();
    List<Integer> others = columns.stream().filter(i -> !key.contains(i)).toList();
    if (hasKey() && events.get(0).isBackfill()) {
      // Most of a chunk's rows are there already, and those are left as they are.
      String differs =
          "ROW(%s)::text <> ROW(%s)::text"
              .formatted(list(others, i -> "t." + quoted(i)), list(others, i -> value(NEW, i)));
      if (!others.isEmpty()) {
        sql +=
            ", changed AS (UPDATE %s t SET %s FROM r WHERE %s AND %s)"
                .formatted(table, set(others), matches(NEW), differs);
      }
      insert += ifAbsent();
    } else if (hasKey() && !others.isEmpty()) {
      // ON CONFLICT DO UPDATE is slower, as it locks each row before it updates it.
      String keys = list(key, i -> "r." + alias(NEW, i));
      sql +=
          ", found AS (UPDATE %s t SET %s FROM r WHERE %s RETURNING %s)"
              .formatted(table, set(others), matches(NEW), keys);
      insert += " WHERE (" + keys + ") NOT IN (TABLE found)";
    }
    String conflict = hasKey() ? " ON CONFLICT (" + list(key, this::quoted) + ") DO NOTHING" : "";
    batch.add(sql + insert + conflict, arrays(columns, events, Event::after).toArray());
  }

  void delete(StatementBatch batch, List<Event> events) {
    batch.add(
        "DELETE FROM %s t USING %s".formatted(table, oldRows(unnest(OLD, match(), 0))),
        arrays(match(), events, Event::oldRow).toArray());
  }

  /**
   * Applies an update that changes a row's key, or a row without one. While the table is being
   * read, it may lack the row, or still have one that is gone under the new key.
   */
  void move(StatementBatch batch, Event event) {
    List<Event> one = List.of(event);
    if (hasKey()) {
      List<Object> keys = arrays(key, one, Event::after);
      keys.addAll(arrays(key, one, Event::oldRow));
      String rows = unnest(NEW, key, 0) + ", " + unnest(OLD, key, key.size());
      batch.add(
          "DELETE FROM %s t USING (SELECT %s) r WHERE %s AND NOT (%s)"
              .formatted(table, rows, matches(NEW), matches(OLD)),
          keys.toArray());
    }
    update(batch, one);
    if (hasKey() && isComplete(event)) {
      batch.add(rows() + insert() + ifAbsent(), arrays(columns, one, Event::after).toArray());
    }
  }

  /** Sets only the columns that were sent, and can change the key. */
  private void update(StatementBatch batch, List<Event> events) {
    List<Integer> sent = sent(events.get(0));
    List<Object> parameters = arrays(sent, events, Event::after);
    parameters.addAll(arrays(match(), events, Event::oldRow));
    String rows = unnest(NEW, sent, 0) + ", " + unnest(OLD, match(), sent.size());
    batch.add(
        "UPDATE %s t SET %s FROM %s".formatted(table, set(sent), oldRows(rows)),
        parameters.toArray());
  }

  private String rows() {
    return "WITH r AS (SELECT %s)".formatted(unnest(NEW, columns, 0));
  }

  private String insert() {
    return " INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM r"
        .formatted(table, list(columns, this::quoted), list(columns, i -> value(NEW, i)));
  }

  private String ifAbsent() {
    return " WHERE NOT " + exists();
  }

  /** OFFSET makes the server look each row up. */
  private String exists() {
    return "EXISTS (SELECT FROM %s t WHERE %s OFFSET 0)".formatted(table, matches(NEW));
  }

  private String set(List<Integer> of) {
    return list(of, i -> quoted(i) + " = " + value(NEW, i));
  }

  private List<Integer> match() {
    return hasKey() ? key : columns;
  }

  private String matches(String side) {
    return key.stream()
        .map(i -> "t." + quoted(i) + " = " + value(side, i))
        .collect(joining(" AND "));
  }

  /**
   * The FROM items and the WHERE that find each event's old row. Without a key, that is one row
   * which is equal in every column: as text, since json has no =.
   */
  private String oldRows(String selected) {
    String from = "(SELECT " + selected + ") r";
    if (hasKey()) {
      return from + " WHERE " + matches(OLD);
    }
    String same = "e.%s::text IS NOT DISTINCT FROM %s::text";
    String equal =
        columns.stream()
            .map(i -> same.formatted(quoted(i), value(OLD, i)))
            .collect(joining(" AND "));
    return "%s, LATERAL (SELECT tableoid, ctid FROM %s e WHERE %s LIMIT 1) found WHERE t.ctid = found.ctid AND t.tableoid = found.tableoid"
        .formatted(from, table, equal);
  }

  /**
   * The subqueries hide the arrays' lengths. A planner that knew them would join a large batch to
   * the whole table, where looking each row up is quicker.
   */
  private static String unnest(String side, List<Integer> of, int parametersBefore) {
    String column = "unnest((SELECT $%s::text[])) AS %s";
    return IntStream.range(0, of.size())
        .mapToObj(n -> column.formatted(parametersBefore + n + 1, alias(side, of.get(n))))
        .collect(joining(", "));
  }

  private List<Object> arrays(
      List<Integer> of, List<Event> events, Function<Event, @Nullable Tuple> side) {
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

  private String value(String side, int column) {
    return "r." + alias(side, column) + "::" + types.get(name(column));
  }

  private static String alias(String side, int column) {
    return side + (column - ROW_ID);
  }

  private String quoted(int column) {
    return Sql.identifier(name(column));
  }

  private String name(int column) {
    return column == ROW_ID
        ? TableCreator.ROW_ID
        : ColumnNames.in(types.keySet(), relation.columnName(column));
  }

  private static String list(List<Integer> columns, Function<Integer, String> each) {
    return columns.stream().map(each).collect(joining(", "));
  }
}
