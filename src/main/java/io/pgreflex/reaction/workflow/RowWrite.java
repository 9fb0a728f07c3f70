package io.pgreflex.reaction.workflow;

import static java.util.stream.Collectors.joining;

import io.pgreflex.postgres.Sql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Inserts, updates or deletes the row that the body is, or each row of a list.
 *
 * @param key the columns that find a row, or none for the table's primary key
 */
record RowWrite(Verb verb, String table, List<String> key) implements Producer.Work {
  enum Verb {
    INSERT,
    UPDATE,
    DELETE
  }

  @Override
  public void apply(Exchange message, Link link, Consumer<Exchange> next) {
    Table target = link.table(table);
    for (Object item : Bodies.items(message.body())) {
      Map<String, @Nullable Object> row = Bodies.members(item);
      if (row == null) {
        throw new Refusal("The body must be an object of columns, or a list of such objects.");
      }
      write(row, target, link);
    }
    next.accept(message);
  }

  private void write(Map<String, @Nullable Object> row, Table target, Link link) {
    List<String> given = new ArrayList<>(row.keySet());
    List<String> where = verb == Verb.INSERT ? List.of() : keyOf(row, target);
    if (verb == Verb.INSERT && row instanceof RowBody change) {
      change.requireWhole();
    }
    List<String> bound = verb == Verb.DELETE ? where : given;
    String sql = target.statement(List.of(this, given), () -> statement(target, given, where));
    @Nullable String[] values = new String[bound.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = target.text(row, bound.get(i));
    }
    link.send(sql, values);
  }

  private List<String> keyOf(Map<String, @Nullable Object> row, Table target) {
    List<String> columns = key.isEmpty() ? target.primaryKey() : key;
    if (columns.isEmpty()) {
      throw new Refusal(
          "The table %s has no primary key. Name the columns that find a row with &key=."
              .formatted(target.name()));
    }
    for (String column : columns) {
      if (!row.containsKey(column) || Bodies.text(row, column) == null) {
        throw new Refusal("The body has no value for the key column " + column + ".");
      }
    }
    return columns;
  }

  private String statement(Table target, List<String> given, List<String> where) {
    target.requireColumns(given);
    List<String> changed = given.stream().filter(column -> !where.contains(column)).toList();
    if (verb != Verb.DELETE && changed.isEmpty()) {
      throw new Refusal("The body has no column to write.");
    }
    return switch (verb) {
      case INSERT ->
          "INSERT INTO %s (%s) VALUES (%s)"
              .formatted(
                  target.name(),
                  given.stream().map(Sql::identifier).collect(joining(", ")),
                  given.stream().map(column -> parameter(column, given)).collect(joining(", ")));
      case UPDATE ->
          "UPDATE %s SET %s WHERE %s"
              .formatted(target.name(), pairs(changed, given, ", "), pairs(where, given, " AND "));
      case DELETE ->
          "DELETE FROM %s WHERE %s".formatted(target.name(), pairs(where, where, " AND "));
    };
  }

  private static String pairs(List<String> columns, List<String> bound, String separator) {
    return columns.stream()
        .map(column -> Sql.identifier(column) + " = " + parameter(column, bound))
        .collect(joining(separator));
  }

  private static String parameter(String column, List<String> bound) {
    return "$" + (bound.indexOf(column) + 1);
  }
}
