package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import java.util.List;

/** Computes new slots for each row, which keeps its id. */
public final class ProjectOperator extends StatelessOperator {
  private final List<Expression> slots;

  public ProjectOperator(Operator input, List<Expression> slots, RowFailures failures) {
    super(input, failures);
    this.slots = slots;
  }

  @Override
  List<OperatorRow> apply(OperatorRow row) {
    return List.of(new OperatorRow(row.id(), Expression.evalAll(slots, row.slots())));
  }
}
