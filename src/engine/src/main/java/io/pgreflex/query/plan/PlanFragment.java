package io.pgreflex.query.plan;

import io.pgreflex.query.operator.Operator;

/**
 * A part of a plan: its last operator, and the meaning of that operator's slots.
 *
 * @param outline a description for people to read, from the last step to the first
 * @param isPartial whether its rows end with those of a {@link PartialAggregate}
 */
record PlanFragment(Operator operator, VariableScope scope, String outline, boolean isPartial) {
  /** The description of its last step. */
  String step() {
    return outline.lines().findFirst().orElseThrow();
  }

  PlanFragment asPartial() {
    return new PlanFragment(operator, scope, outline, true);
  }
}
