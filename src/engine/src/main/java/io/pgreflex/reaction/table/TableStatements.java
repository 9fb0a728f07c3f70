package io.pgreflex.reaction.table;

import static io.pgreflex.reaction.table.WrittenColumns.NEW;
import static io.pgreflex.reaction.table.WrittenColumns.OLD;
import static io.pgreflex.reaction.table.WrittenColumns.ROW_ID;
import static io.pgreflex.reaction.table.WrittenColumns.alias;
import static io.pgreflex.reaction.table.WrittenColumns.list;
import static io.pgreflex.reaction.table.WrittenColumns.unnest;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.SparedRows;
import io.pgreflex.postgres.CopyRows;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.StatementBatch;
import io.pgreflex.value.ColumnType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The statements that write one relation to one table. Each column is sent as a text array. */
final class TableStatements {
  private static final String ADVANCE =
      """
  SELECT setval(seqrelid, $2) FROM pg_sequence WHERE seqrelid = $1::text::regclass AND $2::int8 <= seqmax
    AND $2 > coalesce(pg_sequence_last_value(seqrelid), seqstart - 1)""";

  /**
   * How a source's table is written.
   *
   * @param asReplica whether its foreign keys and triggers are not to act
   * @param setsRole whether the session must be told so
   * @param setsSharedSequences whether it also sets sequences that it does not own
   * @param addKey the statement that follows the deletion of all its rows, if any
   */
  record Style(
      boolean asReplica, boolean setsRole, boolean setsSharedSequences, @Nullable String addKey) {
    static final Style OF_RESULT = new Style(false, false, false, null);
  }

  final TargetTable target;
  final Style style;
  private final String table;
  private final Relation relation;
  final WrittenColumns written;
  private final List<Integer> columns;
  private final List<Integer> key;

  TableStatements(TargetTable target, Relation relation, Style style) {
    this.target = target;
    this.style = style;
    this.table = target.name();
    this.relation = relation;
    written = new WrittenColumns(target, relation);
    key = written.key;
    columns = written.columns;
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

  /**
   * Whether rows can be in each other's way, and be deleted and inserted again without a cascade.
   */
  boolean canReinsert() {
    return hasKey() && target.indexes().size() > 1 && (style.asReplica() || !target.referenced());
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

  /** A refill deletes, so that the table's readers neither wait nor see it empty. */
  void truncate(StatementBatch batch, Event event) {
    String delete = "DELETE FROM " + table;
    if (SparedRows.isShape(relation)) {
      SparedRows spared = SparedRows.of(event);
      String others =
          " WHERE %1$s::uuid BETWEEN $1 AND $2 AND %1$s::uuid NOT IN (SELECT unnest($3::uuid[]))";
      batch.add(
          delete + others.formatted(KeptResult.ROW_ID),
          spared.first(),
          spared.last(),
          spared.identities());
    } else if (!event.identity().equals(Event.NO_IDENTITY)) {
      batch.add(
          delete + " WHERE (%s::uuid <= $1) IS NOT TRUE".formatted(KeptResult.ROW_ID),
          event.identity());
    } else {
      // TRUNCATE refuses a table that another refers to, even in a replica.
      batch.add(event.isBackfill() || style.asReplica() ? delete : "TRUNCATE " + table);
      if (event.isBackfill() && style.addKey() != null) {
        batch.add(style.addKey());
      }
    }
  }

  /** The fastest way to insert, for rows that the table cannot have yet. */
  void copy(StatementBatch batch, List<Event> inserts) {
    CopyRows rows =
        batch.copy("COPY %s (%s) FROM STDIN".formatted(table, list(columns, written::quoted)));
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
  void put(StatementBatch batch, List<Event> events, boolean reinserts) {
    List<Integer> others = sent(events.get(0)).stream().filter(i -> !key.contains(i)).toList();
    if (hasKey() && ((reinserts && canReinsert()) || refusesUpdate(others))) {
      reinsert(batch, events, others);
      insertIfAbsent(batch, events);
      return;
    } else if (!isComplete(events.get(0))) {
      update(batch, events, others);
      return;
    }
    String sql = rows();
    String insert = insert();
    if (hasKey() && events.get(0).isBackfill()) {
      // Most of a chunk's rows are there already, and those are left as they are.
      if (!others.isEmpty()) {
        sql +=
            ", changed AS (UPDATE %s t SET %s FROM r WHERE %s AND %s)"
                .formatted(table, set(others), written.matches(NEW), differs(others));
      }
      insert += ifAbsent();
    } else if (hasKey() && !others.isEmpty()) {
      // ON CONFLICT DO UPDATE is slower, as it locks each row before it updates it.
      String keys = list(key, i -> "r." + alias(NEW, i));
      sql +=
          ", found AS (UPDATE %s t SET %s FROM r WHERE %s RETURNING %s)"
              .formatted(table, set(others), written.matches(NEW), keys);
      insert += " WHERE (" + keys + ") NOT IN (TABLE found)";
    }
    String conflict =
        hasKey() ? " ON CONFLICT (" + list(key, written::quoted) + ") DO NOTHING" : "";
    batch.add(sql + insert + conflict, rowValues(events));
  }

  void delete(StatementBatch batch, List<Event> events) {
    batch.add(
        "DELETE FROM %s t USING %s".formatted(table, oldRows(unnest(OLD, match(), 0))),
        written.arrays(match(), events, Event::oldRow).toArray());
  }

  /**
   * Applies an update that changes a row's key, or a row without one. While the table is being
   * read, it may lack the row, or still have one that is gone under the new key.
   */
  void move(StatementBatch batch, Event event) {
    List<Event> one = List.of(event);
    if (hasKey()) {
      List<Object> keys = written.arrays(key, one, Event::after);
      keys.addAll(written.arrays(key, one, Event::oldRow));
      String rows = unnest(NEW, key, 0) + ", " + unnest(OLD, key, key.size());
      batch.add(
          "DELETE FROM %s t USING (SELECT %s) r WHERE %s AND NOT (%s)"
              .formatted(table, rows, written.matches(NEW), written.matches(OLD)),
          keys.toArray());
    }
    if (refusesUpdate(sent(event))) {
      reinsert(batch, one, sent(event));
    } else {
      update(batch, one, sent(event));
    }
    if (hasKey()) {
      insertIfAbsent(batch, one);
    }
  }

  /** Keeps each sequence ahead of the values of its column, so that the target can take inserts. */
  void advanceSequences(StatementBatch batch, List<Event> events) {
    written.byIndex.forEach(
        (index, column) -> {
          TargetTable.Sequence sequence = column.sequence();
          if (index == ROW_ID
              || sequence == null
              || !sequence.settable()
              || !(sequence.owned() || style.setsSharedSequences())
              || relation.columns().get(index).type().kind() != ColumnType.Kind.INTEGER) {
            return;
          }
          events.stream()
              .map(Event::after)
              .filter(row -> row != null && !row.isNull(index))
              .mapToLong(row -> Long.parseLong(requireNonNull(row.text(index))))
              .max()
              .ifPresent(greatest -> batch.add(ADVANCE, sequence.sql(), greatest));
        });
  }

  private void update(StatementBatch batch, List<Event> events, List<Integer> changed) {
    if (!changed.isEmpty()) {
      batch.add(
          "UPDATE %s t SET %s FROM %s".formatted(table, set(changed), changes(changed)),
          parameters(events, changed));
    }
  }

  /**
   * An update that no identity column refuses, and in which rows can swap unique values: the count
   * makes all the old rows go before the first new one comes. The other columns keep their values.
   */
  private void reinsert(StatementBatch batch, List<Event> events, List<Integer> changed) {
    if (changed.isEmpty()) {
      return;
    }
    Map<String, String> values = new LinkedHashMap<>();
    target.columns().stream()
        .filter(column -> column.expression() == null)
        .map(column -> Sql.identifier(column.name()))
        .forEach(name -> values.put(name, "t." + name));
    changed.forEach(i -> values.put(written.quoted(i), written.value(NEW, i)));
    String sql =
        """
        WITH gone AS (DELETE FROM %1$s t USING %2$s AND %3$s RETURNING %4$s)
        INSERT INTO %1$s (%5$s) OVERRIDING SYSTEM VALUE SELECT * FROM gone WHERE (SELECT count(*) FROM gone) > 0""";
    String returned =
        values.keySet().stream()
            .map(name -> values.get(name) + " AS " + name)
            .collect(joining(", "));
    batch.add(
        sql.formatted(
            table,
            changes(changed),
            differs(changed),
            returned,
            String.join(", ", values.keySet())),
        parameters(events, changed));
  }

  private void insertIfAbsent(StatementBatch batch, List<Event> events) {
    if (isComplete(events.get(0))) {
      batch.add(rows() + insert() + ifAbsent(), rowValues(events));
    }
  }

  /**
   * The {@link #oldRows} of events, beside their new values. It takes their {@link #parameters}.
   */
  private String changes(List<Integer> changed) {
    return oldRows(unnest(NEW, changed, 0) + ", " + unnest(OLD, match(), changed.size()));
  }

  private Object[] parameters(List<Event> events, List<Integer> changed) {
    List<Object> parameters = written.arrays(changed, events, Event::after);
    parameters.addAll(
        written.arrays(
            match(), events, event -> requireNonNullElse(event.before(), event.after())));
    return parameters.toArray();
  }

  private boolean refusesUpdate(List<Integer> changed) {
    return changed.stream().anyMatch(i -> written.column(i).refusesUpdate());
  }

  private String differs(List<Integer> compared) {
    return "ROW(%s)::text <> ROW(%s)::text"
        .formatted(
            list(compared, i -> "t." + written.quoted(i)),
            list(compared, i -> written.value(NEW, i)));
  }

  private String rows() {
    return "WITH r AS (SELECT %s)".formatted(unnest(NEW, List.copyOf(written.byIndex.keySet()), 0));
  }

  private Object[] rowValues(List<Event> events) {
    return written.arrays(List.copyOf(written.byIndex.keySet()), events, Event::after).toArray();
  }

  private String insert() {
    return " INSERT INTO %s (%s) OVERRIDING SYSTEM VALUE SELECT %s FROM r"
        .formatted(
            table, list(columns, written::quoted), list(columns, i -> written.value(NEW, i)));
  }

  private String ifAbsent() {
    return " WHERE NOT " + written.exists();
  }

  private String set(List<Integer> of) {
    return list(of, i -> written.quoted(i) + " = " + written.value(NEW, i));
  }

  private List<Integer> match() {
    return hasKey() ? key : columns;
  }

  /**
   * The FROM items and the WHERE that find each event's old row. Without a key, that is one row
   * which is equal in every column: as text, since json has no =.
   */
  private String oldRows(String selected) {
    String from = "(SELECT " + selected + ") r";
    if (hasKey()) {
      return from + " WHERE " + written.matches(OLD);
    }
    String same = "e.%s::text IS NOT DISTINCT FROM %s::text";
    String equal =
        columns.stream()
            .map(i -> same.formatted(written.quoted(i), written.value(OLD, i)))
            .collect(joining(" AND "));
    return "%s, LATERAL (SELECT tableoid, ctid FROM %s e WHERE %s LIMIT 1) found WHERE t.ctid = found.ctid AND t.tableoid = found.tableoid"
        .formatted(from, table, equal);
  }
}
