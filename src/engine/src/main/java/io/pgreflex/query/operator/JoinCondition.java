package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.RowIdHasher;
import java.util.List;

/**
 * How the rows of two inputs are paired.
 *
 * @param predicate on the left slots followed by the right ones. It includes that the keys are
 *     equal
 * @param keysSuffice whether the predicate tests nothing else, and so cannot fail
 */
public record JoinCondition(
    Side left,
    Side right,
    Expression predicate,
    boolean keysSuffice,
    RowIdHasher hasher,
    RowFailures failures) {
  /** An input, with the values by which its rows are looked up. */
  public record Side(Operator input, int width, List<Expression> key, RowFailures failures) {}
}
