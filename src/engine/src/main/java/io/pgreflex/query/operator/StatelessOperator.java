package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.TransientMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** An operator whose output for a row depends on that row alone. */
public final class StatelessOperator extends Operator {
  private static final int UNWOUND_BYTES = 192;

  private final Operator input;
  private final RowFailures failures;
  private final Function<OperatorRow, List<OperatorRow>> step;

  private StatelessOperator(
      Operator input, RowFailures failures, Function<OperatorRow, List<OperatorRow>> step) {
    this.input = input;
    this.failures = failures;
    this.step = step;
    input.sendTo((row, sign) -> pass(row, sign, next()));
  }

  /** Keeps the rows for which a condition holds. */
  public static Operator filter(Operator input, Expression condition, RowFailures failures) {
    return new StatelessOperator(
        input, failures, row -> condition.holds(row.slots()) ? List.of(row) : List.of());
  }

  /** Computes new slots for each row, which keeps its id. */
  public static Operator project(Operator input, List<Expression> slots, RowFailures failures) {
    Function<OperatorRow, List<OperatorRow>> step =
        row -> List.of(new OperatorRow(row.id(), Expression.evalAll(slots, row.slots())));
    return new StatelessOperator(input, failures, step);
  }

  /**
   * Emits a row for each item of a list. An item is identified by its value and not by its index,
   * so removing one from a list changes one row.
   */
  public static Operator unwind(
      Operator input, Expression list, RowIdHasher hasher, RowFailures failures) {
    return new StatelessOperator(input, failures, row -> unwound(row, list, hasher));
  }

  @Override
  public void replay(RowReceiver receiver) {
    input.replay((row, sign) -> pass(row, sign, receiver));
  }

  private static List<OperatorRow> unwound(OperatorRow row, Expression list, RowIdHasher hasher) {
    Object value = list.eval(row.slots());
    List<?> items = value instanceof List<?> all ? all : value == null ? List.of() : List.of(value);
    TransientMemory.require(items.size() * (UNWOUND_BYTES + 4L * row.slots().length));
    Map<RowId, Integer> seen = new HashMap<>();
    List<OperatorRow> rows = new ArrayList<>(items.size());
    for (Object item : items) {
      RowId id = hasher.start().add(row.id()).add(item).id();
      rows.add(
          new OperatorRow(id.variant(seen.merge(id, 1, Integer::sum)), row.with(item).slots()));
    }
    return rows;
  }

  private void pass(OperatorRow row, int sign, RowReceiver receiver) {
    List<OperatorRow> results;
    try {
      results = step.apply(row);
    } catch (RuntimeException e) {
      failures.report(row, sign, RowError.of(e));
      return;
    }
    for (int i = 0; i < results.size(); i++) {
      receiver.accept(results.get(i), sign);
    }
  }
}
