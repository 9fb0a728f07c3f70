package io.pgreflex.reaction.table;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Sql;
import io.pgreflex.value.ColumnDefinition;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** The column names of a kept table. */
final class ColumnNames {
  private static final int MAX_COLUMNS = 1600;
  private static final Set<String> SYSTEM =
      Set.of("tableoid", "xmin", "cmin", "xmax", "cmax", "ctid");

  private ColumnNames() {}

  /** Refuses a query's result that no table can hold. */
  static void check(Relation result) {
    if (result.columns().size() >= MAX_COLUMNS) {
      throw Fault.config(
          "Query %s has more columns than a table can hold beside %s."
              .formatted(result.name(), KeptResult.ROW_ID),
          "Return at most " + (MAX_COLUMNS - 1) + ".");
    }
    Map<String, String> taken = new HashMap<>();
    for (ColumnDefinition column : result.columns()) {
      String name = column.name();
      String other = taken.put(Sql.truncated(name), name);
      if (other != null) {
        throw refusal(
            result, name, "is the same as " + other + " once PostgreSQL has cut both to 63 bytes");
      } else if (name.equals(KeptResult.ROW_ID)) {
        throw refusal(result, name, "has the name under which the table keeps each row's identity");
      } else if (SYSTEM.contains(name)) {
        throw refusal(result, name, "has the name of one of PostgreSQL's system columns");
      }
    }
  }

  private static Fault refusal(Relation result, String column, String why) {
    return Fault.config(
        "The column %s of query %s %s.".formatted(column, result.name(), why),
        "Give it another name with AS.");
  }
}
