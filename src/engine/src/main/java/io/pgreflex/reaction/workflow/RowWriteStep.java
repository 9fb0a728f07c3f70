package io.pgreflex.reaction.workflow;

import static java.util.stream.Collectors.joining;

import io.pgreflex.event.Event;
import io.pgreflex.postgres.Sql;
import io.pgreflex.template.NamedSql;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Inserts, updates or deletes the row in the body, or each row if the body is a list.
 *
 * @param key the columns that find a row, or none for the table's primary key
 */
record RowWriteStep(Verb verb, String table, List<String> key) implements DatabaseStep.Work {
  enum Verb {
    INSERT,
    UPDATE,
    DELETE
  }

  @Override
  public void apply(
      WorkflowMessage message, StepConnection connection, Consumer<WorkflowMessage> next) {
    StepTable target = connection.table(table);
    for (Object item : BodyValues.items(message.body())) {
      Map<String, @Nullable Object> row = BodyValues.members(item);
      if (row == null) {
        throw new UnfitMessage("The body must be an object of columns, or a list of such objects.");
      }
      Event change = message.event();
      // An update that changes the key must find the row under its old key.
      RowBody before =
          verb == Verb.UPDATE && row instanceof RowBody
              ? RowBody.of(change.relation(), change.before())
              : null;
      write(row, before, target, connection);
    }
    next.accept(message);
  }

  private void write(
      Map<String, @Nullable Object> row,
      @Nullable RowBody before,
      StepTable target,
      StepConnection connection) {
    List<String> given = new ArrayList<>(row.keySet());
    List<String> where = verb == Verb.INSERT ? List.of() : keyOf(row, target);
    if (verb == Verb.INSERT && row instanceof RowBody change) {
      change.requireWhole();
    }
    Map<String, @Nullable Object> sought =
        before != null && where.stream().allMatch(before::containsKey) ? before : row;
    boolean moves =
        sought == before && !target.texts(sought, where).equals(target.texts(row, where));
    List<String> written =
        switch (verb) {
          case INSERT -> given;
          case UPDATE ->
              moves ? given : given.stream().filter(column -> !where.contains(column)).toList();
          case DELETE -> List.of();
        };
    String sql =
        target.statement(
            List.of(this, given, moves), () -> statement(target, given, written, where));
    List<@Nullable String> values = target.texts(row, written);
    values.addAll(target.texts(sought, where));
    connection.send(sql, values.toArray(String[]::new));
  }

  private List<String> keyOf(Map<String, @Nullable Object> row, StepTable target) {
    List<String> columns = key.isEmpty() ? target.primaryKey() : key;
    if (columns.isEmpty()) {
      throw new UnfitMessage(
          "The table %s has no primary key. Name the columns that find a row with &key=."
              .formatted(target.name()));
    }
    for (String column : columns) {
      if (!row.containsKey(column) || BodyValues.text(row, column) == null) {
        throw new UnfitMessage("The body has no value for the key column " + column + ".");
      }
    }
    return columns;
  }

  private String statement(
      StepTable target, List<String> given, List<String> written, List<String> where) {
    target.requireColumns(given);
    if (verb != Verb.DELETE && written.isEmpty()) {
      throw new UnfitMessage("The body has no column to write.");
    }
    return switch (verb) {
      case INSERT -> {
        String columns = written.stream().map(Sql::identifier).collect(joining(", "));
        yield "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(target.name(), columns, NamedSql.placeholders(1, written.size()));
      }
      case UPDATE ->
          "UPDATE %s SET %s WHERE %s"
              .formatted(
                  target.name(), pairs(written, 0, ", "), pairs(where, written.size(), " AND "));
      case DELETE -> "DELETE FROM %s WHERE %s".formatted(target.name(), pairs(where, 0, " AND "));
    };
  }

  private static String pairs(List<String> columns, int parametersBefore, String separator) {
    return IntStream.range(0, columns.size())
        .mapToObj(i -> Sql.identifier(columns.get(i)) + " = $" + (parametersBefore + i + 1))
        .collect(joining(separator));
  }
}
