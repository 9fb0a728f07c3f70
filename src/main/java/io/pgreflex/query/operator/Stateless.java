package io.pgreflex.query.operator;

import io.pgreflex.query.expression.RowError;
import java.util.List;

/** An operator whose output for a row depends on that row alone. */
abstract class Stateless extends Operator {
  private final Operator input;
  private final Failures failures;

  Stateless(Operator input, Failures failures) {
    this.input = input;
    this.failures = failures;
    input.sendTo((row, sign) -> pass(row, sign, next()));
  }

  abstract List<Row> apply(Row row);

  @Override
  public final void replay(Receiver receiver) {
    input.replay((row, sign) -> pass(row, sign, receiver));
  }

  private void pass(Row row, int sign, Receiver receiver) {
    List<Row> results;
    try {
      results = apply(row);
    } catch (RuntimeException e) {
      failures.report(row, sign, RowError.of(e));
      return;
    }
    for (int i = 0; i < results.size(); i++) {
      receiver.accept(results.get(i), sign);
    }
  }
}
