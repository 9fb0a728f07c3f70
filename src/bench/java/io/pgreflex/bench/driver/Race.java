package io.pgreflex.bench.driver;

import java.util.function.ToDoubleFunction;

/** The outcomes of pgreflex and of its peer. */
record Race(Outcome ours, String peer, Outcome theirs) {
  Figure rate(String name, Figure.Goal goal) {
    return compare(name, "rows/s", Outcome::rate, goal);
  }

  Figure compare(String name, String unit, ToDoubleFunction<Outcome> measure, Figure.Goal goal) {
    return new Figure(
        name, unit, measure.applyAsDouble(ours), peer, measure.applyAsDouble(theirs), goal);
  }
}
