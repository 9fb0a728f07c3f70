package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import java.util.List;

/** Keeps the rows for which a condition holds. */
public final class FilterOperator extends StatelessOperator {
  private final Expression condition;

  public FilterOperator(Operator input, Expression condition, RowFailures failures) {
    super(input, failures);
    this.condition = condition;
  }

  @Override
  List<OperatorRow> apply(OperatorRow row) {
    return condition.holds(row.slots()) ? List.of(row) : List.of();
  }
}
