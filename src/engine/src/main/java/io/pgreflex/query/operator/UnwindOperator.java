package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.TransientMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Emits a row for each item of a list. An item is identified by its value and not by its index, so
 * removing one from a list changes one row.
 */
public final class UnwindOperator extends StatelessOperator {
  private static final int ITEM_BYTES = 192;

  private final Expression list;
  private final RowIdHasher hasher;

  public UnwindOperator(Operator input, Expression list, RowIdHasher hasher, RowFailures failures) {
    super(input, failures);
    this.list = list;
    this.hasher = hasher;
  }

  @Override
  List<OperatorRow> apply(OperatorRow row) {
    Object value = list.eval(row.slots());
    List<?> items = value instanceof List<?> all ? all : value == null ? List.of() : List.of(value);
    TransientMemory.require(items.size() * (ITEM_BYTES + 4L * row.slots().length));
    Map<RowId, Integer> seen = new HashMap<>();
    List<OperatorRow> rows = new ArrayList<>(items.size());
    for (Object item : items) {
      RowId id = hasher.start().add(row.id()).add(item).id();
      rows.add(
          new OperatorRow(id.variant(seen.merge(id, 1, Integer::sum)), row.with(item).slots()));
    }
    return rows;
  }
}
