package io.pgreflex.bench.driver;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The figures of all runs, as a Markdown table of medians. */
final class Report {
  private static final String LINE = "| %-43s | %15s | %-36s | %-20s | %-14s |%n";

  private final Map<String, List<Figure>> runsByName = new LinkedHashMap<>();

  void add(List<Figure> figures) {
    for (Figure figure : figures) {
      runsByName.computeIfAbsent(figure.name(), name -> new ArrayList<>()).add(figure);
      System.err.print(line(List.of(figure)));
    }
  }

  @Override
  public String toString() {
    return LINE.formatted("Work", "pgreflex", "Peer", "Ratio (range)", "Goal")
        + LINE.formatted("", "", "", "", "").replace(' ', '-')
        + runsByName.values().stream().map(Report::line).collect(joining());
  }

  private static String line(List<Figure> runs) {
    Figure first = runs.get(0);
    String ours = amount(median(runs, Figure::ours), first.unit());
    double ratio = median(runs, Figure::ratio);
    if (Double.isNaN(ratio)) {
      return LINE.formatted(first.name(), ours, "", "", "");
    }
    var range = runs.stream().mapToDouble(Figure::ratio).summaryStatistics();
    return LINE.formatted(
        first.name(),
        ours,
        first.peer() + ": " + amount(median(runs, Figure::theirs), first.unit()),
        String.format(Locale.ROOT, "%.2f (%.2f to %.2f)", ratio, range.getMin(), range.getMax()),
        first.goal().verdict(ratio));
  }

  static <T> double median(List<T> runs, ToDoubleFunction<T> measure) {
    double[] sorted = runs.stream().mapToDouble(measure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private static String amount(double value, String unit) {
    return String.format(Locale.ROOT, value < 100 ? "%.2f %s" : "%,.0f %s", value, unit);
  }
}
