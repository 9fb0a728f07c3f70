package io.pgreflex.source.postgres.scope;

import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.Sql;
import io.pgreflex.postgres.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table that the config lists by name.
 *
 * @param columns the columns to capture; empty for all
 * @param where a SQL condition that a row must meet
 */
public record ListedTable(TableName table, List<String> columns, @Nullable String where) {
  public boolean isNarrowed() {
    return !columns.isEmpty() || where != null;
  }

  /** The column list and row filter that follow the table's name in a publication. */
  String clauses() {
    return (columns.isEmpty() ? "" : " (" + Sql.identifiers(columns) + ")") + whereClause(where);
  }

  /** The line break ends any comment in the condition. */
  public static String whereClause(@Nullable String condition) {
    return condition == null ? "" : " WHERE (" + condition + "\n)";
  }

  /**
   * The columns that {@code where} uses. Only the server can parse a condition, so these are the
   * columns without which it does not parse.
   */
  List<String> filterColumns(ControlConnection control) {
    List<String> all = where == null ? List.of() : table.columns(control, "true");
    if (all.isEmpty()) {
      return all;
    }
    Fault refusal = parseFilter(control, all);
    if (refusal != null) {
      throw Fault.config(
          "The where of " + table + " is not accepted: " + refusal.problem(),
          "Use only the table's own columns, and built-in operators and functions.");
    }
    return all.stream()
        .filter(
            column ->
                parseFilter(control, all.stream().filter(c -> !c.equals(column)).toList()) != null)
        .toList();
  }

  /** Returns the server's refusal, or null if the filter parses with only these columns. */
  private @Nullable Fault parseFilter(ControlConnection control, List<String> visible) {
    String select =
        "SELECT FROM (SELECT %s FROM json_populate_record(NULL::%s, '{}')) %s"
            .formatted(Sql.identifiers(visible), table.sql(), Sql.identifier(table.name()));
    try {
      control.parse(select + whereClause(where));
      return null;
    } catch (Fault refusal) {
      if (refusal.kind() == Fault.Kind.OUTAGE) {
        throw refusal;
      }
      return refusal;
    }
  }
}
