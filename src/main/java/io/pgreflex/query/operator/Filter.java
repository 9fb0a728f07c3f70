package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import java.util.List;

/** Keeps the rows for which a condition holds. */
public final class Filter extends Stateless {
  private final Expression condition;

  public Filter(Operator input, Expression condition, Failures failures) {
    super(input, failures);
    this.condition = condition;
  }

  @Override
  List<Row> apply(Row row) {
    return condition.holds(row.slots()) ? List.of(row) : List.of();
  }
}
