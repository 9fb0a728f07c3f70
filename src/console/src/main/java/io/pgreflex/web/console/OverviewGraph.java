package io.pgreflex.web.console;

import static java.util.Objects.requireNonNull;

import io.pgreflex.host.definition.DefinitionCategory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The overview's picture: three columns, in which each entry is level with its first follower. An
 * edge's x is in percent of the width, and its y in rows.
 */
record OverviewGraph(int rows, boolean dense, List<Column> columns, List<Edge> edges) {
  /** A column has one entry for each row, which is null where the row is empty. */
  record Column(String title, List<@Nullable EntryView> entries) {}

  record Edge(Severity severity, String path) {}

  private static final List<DefinitionCategory> ORDER =
      List.of(DefinitionCategory.SOURCE, DefinitionCategory.QUERY, DefinitionCategory.REACTION);
  private static final int MAX_SPACIOUS_ROWS = 9;
  private static final int WIDTH = 28;
  private static final int GAP = 8;

  static OverviewGraph of(EntryOverview overview) {
    Map<String, Integer> row = new HashMap<>();
    int rows = 0;
    for (DefinitionCategory category : ORDER) {
      for (EntryView entry : overview.all(category)) {
        rows = place(overview, entry, rows, row);
      }
    }
    List<Column> columns = new ArrayList<>();
    for (DefinitionCategory category : ORDER) {
      List<@Nullable EntryView> entries = new ArrayList<>(Collections.nCopies(rows, null));
      overview.all(category).forEach(it -> entries.set(requireNonNull(row.get(it.url())), it));
      columns.add(new Column(category.plural(), entries));
    }
    var queries = columns.get(ORDER.indexOf(DefinitionCategory.QUERY)).entries();
    List<Edge> edges = new ArrayList<>();
    for (EntryView to : overview.entries()) {
      overview
          .followedBy(to)
          .forEach(from -> edges.add(new Edge(severity(to), path(from, to, row, queries))));
    }
    edges.sort(Comparator.comparing(Edge::severity));
    return new OverviewGraph(rows, rows > MAX_SPACIOUS_ROWS, columns, edges);
  }

  /** Gives rows to an entry and its followers, and returns the next row that is free. */
  private static int place(
      EntryOverview overview, EntryView entry, int free, Map<String, Integer> row) {
    if (row.putIfAbsent(entry.url(), free) != null) {
      return free;
    }
    int next = free;
    for (EntryView follower : overview.followersOf(entry)) {
      next = place(overview, follower, next, row);
    }
    return Math.max(next, free + 1);
  }

  private static Severity severity(EntryView to) {
    if (to.isFailing() || to.isPaused()) {
      return to.severity();
    }
    return to.rate() > 0 ? Severity.BUSY : Severity.IDLE;
  }

  /** An edge that skips the queries passes in its follower's row, or below a query there. */
  private static String path(
      EntryView from, EntryView to, Map<String, Integer> row, List<@Nullable EntryView> queries) {
    int start = left(from) + WIDTH;
    int last = requireNonNull(row.get(to.url()));
    double y = requireNonNull(row.get(from.url())) + 0.5;
    String path = "M" + start + " " + y;
    if (left(to) > start + GAP) {
      double lane = last + (queries.get(last) == null ? 0.5 : 1);
      path += bend(start, y, lane) + "h" + WIDTH;
      y = lane;
    }
    return path + bend(left(to) - GAP, y, last + 0.5);
  }

  private static String bend(int x, double from, double to) {
    return "C%1$s %2$s %1$s %3$s %4$s %3$s".formatted(x + GAP / 2, from, to, x + GAP);
  }

  private static int left(EntryView entry) {
    return ORDER.indexOf(entry.definition().category()) * (WIDTH + GAP);
  }
}
