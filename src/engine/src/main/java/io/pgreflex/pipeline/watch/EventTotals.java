package io.pgreflex.pipeline.watch;

import java.util.List;
import java.util.stream.IntStream;

/**
 * The counts of an {@link EventCounter} since the start.
 *
 * @param buckets how many events took up to each of {@link #BOUNDS} and more than the one before,
 *     and at last how many took longer
 * @param seconds the sum of those latencies
 */
public record EventTotals(long events, long retries, List<Long> buckets, double seconds) {
  public static final List<Double> BOUNDS =
      List.of(.001, .0025, .005, .01, .025, .05, .1, .25, .5, 1., 2.5, 5., 15., 60., 300., 3600.);

  public long timed() {
    return buckets.stream().mapToLong(Long::longValue).sum();
  }

  public EventTotals plus(EventTotals other) {
    List<Long> sums =
        IntStream.range(0, buckets.size())
            .mapToObj(i -> buckets.get(i) + other.buckets.get(i))
            .toList();
    return new EventTotals(
        events + other.events, retries + other.retries, sums, seconds + other.seconds);
  }
}
