package io.pgreflex.query.operator;

import io.pgreflex.query.expression.RowError;
import java.util.List;

/** An operator whose output for a row depends on that row alone. */
public abstract class StatelessOperator extends Operator {
  private final Operator input;
  private final RowFailures failures;

  StatelessOperator(Operator input, RowFailures failures) {
    this.input = input;
    this.failures = failures;
    input.sendTo((row, sign) -> pass(row, sign, next()));
  }

  abstract List<OperatorRow> apply(OperatorRow row);

  @Override
  public final void replay(RowReceiver receiver) {
    input.replay((row, sign) -> pass(row, sign, receiver));
  }

  private void pass(OperatorRow row, int sign, RowReceiver receiver) {
    List<OperatorRow> results;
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
