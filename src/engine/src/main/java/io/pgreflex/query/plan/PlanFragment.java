package io.pgreflex.query.plan;

import io.pgreflex.query.operator.Operator;

/**
 * A part of a plan: its last operator, and the meaning of that operator's slots.
 *
 * @param outline a description for people to read, from the last step to the first
 */
record PlanFragment(Operator operator, VariableScope scope, String outline) {}
