package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Reads the keys of one kept table, in the order of its own index. */
record KeptKeys(String table, Relation relation, List<Integer> indexed) {
  private static final int PAGE = 5000;
  private static final String TYPE =
      "SELECT format_type(pg_typeof((SELECT %s FROM %s t LIMIT 0)), -1)";
  private static final String NULLABLE =
      "SELECT attname FROM pg_attribute WHERE attrelid = $1::text::regclass AND NOT attnotnull";

  static KeptKeys of(Session session, String table, Relation relation) {
    return new KeptKeys(
        table, relation, indexOnKey(session, table, relation).orElse(relation.key()));
  }

  /** Whether each row can be found by the key, in a table that need not have been made yet. */
  static boolean identifyRows(Session session, String table, Relation relation) {
    if (indexOnKey(session, table, relation).isEmpty()) {
      return !session.query("SELECT WHERE to_regclass($1) IS NULL", table).isEmpty();
    }
    return session.query(NULLABLE, table).stream()
        .map(column -> column.text(0))
        .filter(relation.keyNames()::contains)
        .map(
            name ->
                "SELECT FROM %s WHERE %s IS NULL LIMIT 1".formatted(table, Sql.identifier(name)))
        .allMatch(nulls -> session.script(nulls).isEmpty());
  }

  private static Optional<List<Integer>> indexOnKey(
      Session session, String table, Relation relation) {
    return new KeyIndexes(session)
        .columnsOfIndex(table, relation.keyNames())
        .map(names -> names.stream().map(relation::indexOf).toList());
  }

  HeldKeys.Page page(Session session, @Nullable List<String> from) {
    String above = from == null ? "true" : compared(">", relation.rowOf(from));
    List<List<String>> page;
    session.script("SAVEPOINT page");
    try {
      Map<Integer, String> values =
          relation.key().stream().collect(Collectors.toMap(i -> i, i -> asAtSource(session, i)));
      page = keys(session, values::get, above, PAGE);
    } catch (Fault e) {
      if (!e.isDataException()) {
        throw e;
      }
      // A column of a wider type holds a key that the source cannot have.
      session.script("ROLLBACK TO page");
      page = keys(session, this::column, above, PAGE);
    }
    return new HeldKeys.Page(page, page.size() < PAGE ? null : page.get(PAGE - 1));
  }

  /**
   * Guesses cheaply which of a chunk's rows the table has, as from changes that came before them.
   * It only chooses between COPY and a comparison, and a COPY that meets a row is done again by
   * comparison.
   */
  Predicate<Event> heldAmong(Session session, List<Event> chunk) {
    if (!indexed.equals(relation.declaredKey())) {
      return row -> true;
    }
    String from = compared(">=", requireNonNull(chunk.get(0).row()));
    String to = compared("<=", requireNonNull(chunk.get(chunk.size() - 1).row()));
    int few = 1 + chunk.size() / 4;
    Set<List<String>> held = new HashSet<>(keys(session, this::column, from + " AND " + to, few));
    return held.isEmpty() || held.size() == few
        ? row -> !held.isEmpty()
        : row -> held.contains(relation.keyOf(requireNonNull(row.row())));
  }

  /**
   * A key's column as the source would print it, since keys are compared by their text. A value
   * that no key of the source is stored as, such as 007 for an integer, keeps its own text.
   */
  private String asAtSource(Session session, int index) {
    String type = session.query(TYPE.formatted(column(index), table)).get(0).text(0);
    String printed =
        "format('%%s', %s::%s)"
            .formatted(column(index), relation.columns().get(index).type().name());
    return "CASE WHEN %1$s::%2$s = %3$s THEN %1$s ELSE format('%%s', %3$s) END"
        .formatted(printed, type, column(index));
  }

  private List<List<String>> keys(
      Session session, Function<Integer, String> value, String condition, int limit) {
    String keys = relation.key().stream().map(value).collect(joining(", "));
    String sql =
        "SELECT %s FROM %s t WHERE %s ORDER BY %s LIMIT %s"
            .formatted(keys, table, condition, columns(), limit);
    return session.script(sql).stream()
        .map(row -> IntStream.range(0, relation.key().size()).mapToObj(row::text).toList())
        .toList();
  }

  private String compared(String operator, Tuple row) {
    String values =
        indexed.stream().map(i -> Sql.literal(String.valueOf(row.text(i)))).collect(joining(", "));
    return "(%s) %s (%s)".formatted(columns(), operator, values);
  }

  private String columns() {
    return indexed.stream().map(this::column).collect(joining(", "));
  }

  private String column(int index) {
    return "t." + Sql.identifier(relation.columnName(index));
  }
}
