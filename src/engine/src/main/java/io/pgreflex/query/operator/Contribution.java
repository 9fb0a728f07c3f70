package io.pgreflex.query.operator;

import org.jspecify.annotations.Nullable;

/** What some rows add to the accumulators of their group. */
interface Contribution {
  long rows();

  void addTo(Accumulators accumulators, int sign);

  /** That of one row, whose aggregates have these arguments. */
  static Contribution of(@Nullable Object[] arguments) {
    return new Contribution() {
      @Override
      public long rows() {
        return 1;
      }

      @Override
      public void addTo(Accumulators accumulators, int sign) {
        accumulators.add(arguments, sign);
      }
    };
  }
}
