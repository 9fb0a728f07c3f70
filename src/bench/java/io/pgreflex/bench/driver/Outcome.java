package io.pgreflex.bench.driver;

/**
 * What one contender did in one run. What was not measured is NaN.
 *
 * @param rate changes a second, from the first to the last
 * @param startSeconds from the start of its process to the first change
 */
record Outcome(
    double rate, double peakMegabytes, double startSeconds, double p50Millis, double p99Millis) {

  static Outcome ofRate(double rate) {
    return new Outcome(rate, Double.NaN, Double.NaN, Double.NaN, Double.NaN);
  }
}
