package io.pgreflex.query.plan;

import io.pgreflex.query.operator.Operator;

/**
 * The rows that come out of a part of a plan.
 *
 * @param outline that part for people to read, from its last step to its first
 */
record PlanFragment(Operator operator, VariableScope scope, String outline) {}
