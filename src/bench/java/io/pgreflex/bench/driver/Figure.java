package io.pgreflex.bench.driver;

/** One measure of one run, for pgreflex and for its peer. */
record Figure(String name, String unit, double ours, String peer, double theirs, Figure.Goal goal) {
  /** The bound for the ratio of ours to theirs. */
  record Goal(double bound, boolean isFloor) {
    static Goal atLeast(double bound) {
      return new Goal(bound, true);
    }

    static Goal atMost(double bound) {
      return new Goal(bound, false);
    }

    String verdict(double ratio) {
      boolean met = isFloor ? ratio >= bound : ratio <= bound;
      return (isFloor ? "at least " : "at most ") + bound + (met ? "" : ", **missed**");
    }
  }

  /** One that has no peer and no goal. */
  static Figure alone(String name, String unit, double ours) {
    return new Figure(name, unit, ours, "", Double.NaN, null);
  }

  double ratio() {
    return ours / theirs;
  }
}
