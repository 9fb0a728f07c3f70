package io.pgreflex.reaction.table;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.HeldKeys;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.Session;
import io.pgreflex.postgres.Sql;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Reads the keys of one kept table, in the order of its own index. The user may have given a key
 * another type than the source's, which then spells the same key otherwise.
 */
final class KeptKeys {
  private static final int PAGE = 5000;
  private static final String TEXT = "text|character varying";

  private final TargetTable target;
  private final Relation relation;
  private final List<Integer> indexed;
  private final List<Integer> retyped;

  /** {@code declared} has the type of each column at the source, by its name. */
  KeptKeys(TargetTable target, Relation relation, Map<String, String> declared) {
    this.target = target;
    this.relation = relation;
    indexed =
        target
            .indexOn(relation.keyNames())
            .map(index -> index.columns().stream().map(relation::indexOf).toList())
            .orElse(relation.key());
    retyped =
        relation.key().stream()
            .filter(i -> !column(i).ours() && !column(i).bareType().matches(TEXT))
            .filter(
                i ->
                    !column(i).type().equals(declared.get(relation.columnName(i)))
                        && !column(i).type().equals(type(i).name()))
            .toList();
  }

  /** Those of a query's table, whose key is a row's identity. */
  static KeptKeys ofResult(TargetTable table, Relation result) {
    var identity = List.of(new ColumnDefinition(KeptResult.ROW_ID, ColumnType.TEXT));
    Relation keyed = new Relation(result.feed(), "", result.name(), identity, List.of(0), false);
    return new KeptKeys(
        table,
        keyed,
        Map.of(KeptResult.ROW_ID, requireNonNull(table.column(KeptResult.ROW_ID)).type()));
  }

  /** Whether each row can be found by the key. A text such as 007 cannot, once it is a number. */
  boolean identifyRows(Session session) {
    Stream<String> unfindable =
        Stream.concat(
            relation.key().stream().filter(i -> !column(i).notNull()).map(i -> sql(i) + " IS NULL"),
            retyped.stream()
                .filter(i -> type(i).origin() == null && type(i).kind() == ColumnType.Kind.TEXT)
                .map(i -> "true"));
    return target.indexOn(relation.keyNames()).isPresent()
        && unfindable.allMatch(
            row ->
                session
                    .script("SELECT FROM %s t WHERE %s LIMIT 1".formatted(target.name(), row))
                    .isEmpty());
  }

  /** The first keys of a range. */
  HeldKeys.Page page(Session session, KeyRange range) {
    List<List<String>> page = keys(session, within(range), PAGE);
    return new HeldKeys.Page(
        retyped.isEmpty() ? page : asAtSource(session, page),
        page.size() < PAGE ? null : page.get(PAGE - 1));
  }

  /** A query for an expression of each of a range's first rows. */
  String select(String expression, KeyRange range, int limit) {
    return select(expression, within(range), limit);
  }

  /** Those of the keys that the table stores as it does none of the {@code others}. */
  List<List<String>> unlike(Session session, List<List<String>> keys, List<List<String>> others) {
    if (retyped.isEmpty()) {
      return keys;
    }
    String sql =
        "SELECT pgreflex_n FROM %1$s WHERE (%2$s) NOT IN (SELECT %2$s FROM %3$s)"
            .formatted(stored(keys), list(relation.key(), this::sql), stored(others));
    return session.script(sql).stream().map(row -> keys.get(row.integer(0))).toList();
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
    Set<List<String>> held = new HashSet<>();
    // The key's type may refuse a value, which is then found in its own row.
    if (session.attempt(() -> held.addAll(keys(session, from + " AND " + to, few))).isPresent()) {
      return row -> true;
    }
    return held.isEmpty() || held.size() == few || !retyped.isEmpty()
        ? row -> !held.isEmpty()
        : row -> held.contains(relation.keyOf(requireNonNull(row.row())));
  }

  /** Spells keys as the source would. One that is no key of the source's type keeps its text. */
  private List<List<String>> asAtSource(Session session, List<List<String>> keys) {
    List<List<String>> spelt = new ArrayList<>();
    String sql =
        "SELECT %s FROM %s ORDER BY pgreflex_n"
            .formatted(list(relation.key(), this::asAtSource), stored(keys));
    if (keys.isEmpty()
        || session.attempt(() -> spelt.addAll(texts(session.script(sql)))).isEmpty()) {
      return spelt;
    } else if (keys.size() == 1) {
      return keys;
    }
    spelt.addAll(asAtSource(session, keys.subList(0, keys.size() / 2)));
    spelt.addAll(asAtSource(session, keys.subList(keys.size() / 2, keys.size())));
    return spelt;
  }

  private String asAtSource(int index) {
    String printed = "format('%%s', %s::%s)".formatted(sql(index), type(index).name());
    return "CASE WHEN %1$s::%2$s = %3$s THEN %1$s ELSE format('%%s', %3$s) END"
        .formatted(printed, column(index).bareType(), sql(index));
  }

  /**
   * A FROM item with the keys as the table would have them, and the index of each in pgreflex_n.
   */
  private String stored(List<List<String>> keys) {
    List<String> rows = new ArrayList<>();
    for (List<String> key : keys) {
      Tuple row = relation.rowOf(key);
      rows.add(
          "(%s, %s)"
              .formatted(
                  rows.size(),
                  list(relation.key(), i -> literal(row, i) + "::" + column(i).type())));
    }
    return "(VALUES %s) t (pgreflex_n, %s)"
        .formatted(String.join(", ", rows), Sql.identifiers(relation.keyNames()));
  }

  private List<List<String>> keys(Session session, String condition, int limit) {
    return texts(session.script(select(list(relation.key(), this::sql), condition, limit)));
  }

  private String select(String expression, String condition, int limit) {
    return "SELECT %s FROM %s t WHERE %s ORDER BY %s LIMIT %s"
        .formatted(expression, target.name(), condition, list(indexed, this::sql), limit);
  }

  private String within(KeyRange range) {
    return (range.after() == null ? "true" : compared(">", relation.rowOf(range.after())))
        + (range.last() == null ? "" : " AND " + compared("<=", relation.rowOf(range.last())));
  }

  private List<List<String>> texts(List<ResultRow> rows) {
    return rows.stream()
        .map(row -> IntStream.range(0, relation.key().size()).mapToObj(row::text).toList())
        .toList();
  }

  private String compared(String operator, Tuple row) {
    return "(%s) %s (%s)"
        .formatted(list(indexed, this::sql), operator, list(indexed, i -> literal(row, i)));
  }

  private String sql(int index) {
    return "t." + Sql.identifier(relation.columnName(index));
  }

  private TargetTable.Column column(int index) {
    return requireNonNull(target.column(relation.columnName(index)));
  }

  private ColumnType type(int index) {
    return relation.columns().get(index).type();
  }

  private static String literal(Tuple row, int column) {
    return Sql.literal(String.valueOf(row.text(column)));
  }

  private static String list(List<Integer> columns, Function<Integer, String> each) {
    return columns.stream().map(each).collect(joining(", "));
  }
}
