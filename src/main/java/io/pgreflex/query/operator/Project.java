package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import java.util.List;

/** Computes new slots for each row, which keeps its id. */
public final class Project extends Stateless {
  private final List<Expression> slots;

  public Project(Operator input, List<Expression> slots, Failures failures) {
    super(input, failures);
    this.slots = slots;
  }

  @Override
  List<Row> apply(Row row) {
    return List.of(new Row(row.id(), Expression.evalAll(slots, row.slots())));
  }
}
