package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.Fingerprint;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes a row for each item of a list. An item is known by its value and not by its place, so
 * taking one out of a list changes one row.
 */
public final class Unwind extends Stateless {
  private final Expression list;

  public Unwind(Operator input, Expression list, Failures failures) {
    super(input, failures);
    this.list = list;
  }

  @Override
  List<Row> apply(Row row) {
    Object value = list.eval(row.slots());
    List<?> items = value instanceof List<?> all ? all : value == null ? List.of() : List.of(value);
    Map<Long, Integer> seen = new HashMap<>();
    List<Row> rows = new ArrayList<>(items.size());
    for (Object item : items) {
      long hash = Fingerprint.mix(row.id(), Fingerprint.of(item));
      long id = Fingerprint.mix(hash, seen.merge(hash, 1, Integer::sum));
      rows.add(new Row(id, row.with(item).slots()));
    }
    return rows;
  }
}
