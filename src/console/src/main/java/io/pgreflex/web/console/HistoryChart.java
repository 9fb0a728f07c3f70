package io.pgreflex.web.console;

import static io.pgreflex.web.console.FigureText.decimal;

import io.pgreflex.host.monitor.HistoryPoint;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.function.DoubleFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One figure over time, drawn in a box of 100 by 100.
 *
 * @param top the value at the top edge
 * @param bars invisible strips, each with its highest value as a tooltip
 */
record HistoryChart(
    String title,
    String latest,
    String top,
    String since,
    String curve,
    String area,
    List<Bar> bars) {
  record Bar(int x, String tip) {}

  private record Sample(Instant time, double x, double value) {}

  private static final int BAR_WIDTH = 4;
  private static final Duration SHORTEST = Duration.ofMinutes(1);

  /** The chart starts at the first point, so the few points of a new host fill its width. */
  static HistoryChart of(
      String title,
      List<HistoryPoint> points,
      Function<HistoryPoint, @Nullable Number> figure,
      DoubleFunction<String> format) {
    Instant now = Instant.now();
    Instant start = now.minus(SHORTEST);
    if (!points.isEmpty() && points.get(0).time().isBefore(start)) {
      start = points.get(0).time();
    }
    double width = (double) Duration.between(start, now).toMillis();
    List<Sample> samples = new ArrayList<>();
    for (HistoryPoint point : points) {
      Number value = figure.apply(point);
      if (value != null) {
        double x = 100.0 * Duration.between(start, point.time()).toMillis() / width;
        samples.add(new Sample(point.time(), x, value.doubleValue()));
      }
    }
    String since = FigureText.since(start) + " ago";
    if (samples.isEmpty()) {
      return new HistoryChart(
          title, FigureText.UNKNOWN, "Nothing measured yet", since, "", "", List.of());
    }
    double highest = samples.stream().mapToDouble(Sample::value).max().orElseThrow();
    String curve = curve(samples, highest);
    Number latest = figure.apply(points.get(points.size() - 1));
    return new HistoryChart(
        title,
        latest == null ? FigureText.UNKNOWN : format.apply(latest.doubleValue()),
        "peak " + format.apply(highest),
        since,
        curve,
        curve + "V100H" + decimal(samples.get(0).x(), 10) + "z",
        bars(samples, format));
  }

  public int barWidth() {
    return BAR_WIDTH;
  }

  private static String curve(List<Sample> samples, double highest) {
    double scale = highest > 0 ? 100 / highest : 0;
    var path = new StringJoiner(" ", "M", "");
    for (Sample each : samples) {
      path.add(decimal(each.x(), 10)).add(decimal(100 - each.value() * scale, 1));
    }
    return path.toString();
  }

  private static List<Bar> bars(List<Sample> samples, DoubleFunction<String> format) {
    Map<Integer, Sample> highest = new TreeMap<>();
    for (Sample sample : samples) {
      int x = (int) Math.min(sample.x(), 99) / BAR_WIDTH * BAR_WIDTH;
      highest.merge(x, sample, (a, b) -> a.value() >= b.value() ? a : b);
    }
    List<Bar> bars = new ArrayList<>();
    highest.forEach(
        (x, peak) ->
            bars.add(
                new Bar(x, format.apply(peak.value()) + " at " + FigureText.date(peak.time()))));
    return bars;
  }
}
