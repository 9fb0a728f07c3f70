package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.Fingerprint;
import io.pgreflex.query.state.Headroom;
import io.pgreflex.query.state.Id;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Makes a row for each item of a list. An item is known by its value and not by its place, so
 * taking one out of a list changes one row.
 */
public final class Unwind extends Stateless {
  private static final int ITEM_BYTES = 192;

  private final Expression list;
  private final Fingerprint fingerprint;

  public Unwind(Operator input, Expression list, Fingerprint fingerprint, Failures failures) {
    super(input, failures);
    this.list = list;
    this.fingerprint = fingerprint;
  }

  @Override
  List<Row> apply(Row row) {
    Object value = list.eval(row.slots());
    List<?> items = value instanceof List<?> all ? all : value == null ? List.of() : List.of(value);
    Headroom.require(items.size() * (ITEM_BYTES + 4L * row.slots().length));
    Map<Id, Integer> seen = new HashMap<>();
    List<Row> rows = new ArrayList<>(items.size());
    for (Object item : items) {
      Id id = fingerprint.start().add(row.id()).add(item).id();
      rows.add(new Row(id.variant(seen.merge(id, 1, Integer::sum)), row.with(item).slots()));
    }
    return rows;
  }
}
