package io.pgreflex.bench.driver;

import static java.util.stream.Collectors.joining;

import java.math.BigDecimal;
import java.math.MathContext;
import java.text.NumberFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The figures of all runs, as a Markdown table of medians. */
final class Report {
  private static final String HEAD =
      """
      | Work | pgreflex | Peer | Ratio | Goal | At a tenth of the size |
      |---|---|---|---|---|---|
      """;

  private final Map<String, List<Figure>> full = new LinkedHashMap<>();
  private final Map<String, List<Figure>> tenth = new HashMap<>();

  void add(List<Figure> figures, boolean isTenth) {
    for (Figure figure : figures) {
      (isTenth ? tenth : full)
          .computeIfAbsent(figure.name(), name -> new ArrayList<>())
          .add(figure);
      System.err.print(line(List.of(figure), List.of()));
    }
  }

  @Override
  public String toString() {
    return full.entrySet().stream()
        .map(runs -> line(runs.getValue(), tenth.getOrDefault(runs.getKey(), List.of())))
        .collect(joining("", HEAD, ""));
  }

  private static String line(List<Figure> runs, List<Figure> smaller) {
    Figure first = runs.get(0);
    String ours = amount(runs, Figure::ours);
    if (first.goal() == null) {
      return row(
          first.name(), ours, "", "", "", smaller.isEmpty() ? "" : amount(smaller, Figure::ours));
    }
    return row(
        first.name(),
        ours,
        first.peer() + ": " + amount(runs, Figure::theirs),
        ratio(runs),
        first.goal().verdict(median(runs, Figure::ratio)),
        smaller.isEmpty() ? "" : ratio(smaller));
  }

  private static String row(String... cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }

  private static String ratio(List<Figure> runs) {
    var range = runs.stream().mapToDouble(Figure::ratio).summaryStatistics();
    String format = runs.size() == 1 ? "%.2fx" : "%.2fx (%.2f to %.2f)";
    return String.format(
        Locale.ROOT, format, median(runs, Figure::ratio), range.getMin(), range.getMax());
  }

  static <T> double median(List<T> runs, ToDoubleFunction<T> measure) {
    double[] sorted = runs.stream().mapToDouble(measure).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private static String amount(List<Figure> runs, ToDoubleFunction<Figure> measure) {
    BigDecimal value = BigDecimal.valueOf(median(runs, measure)).round(new MathContext(3));
    return NumberFormat.getInstance(Locale.ROOT).format(value) + " " + runs.get(0).unit();
  }
}
