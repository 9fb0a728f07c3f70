package io.pgreflex.web.console;

import static java.util.Objects.requireNonNull;

import io.pgreflex.host.defined.Category;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The overview's picture: three columns, in which each node is level with its first follower. An
 * edge's x is in percent of the width, and its y in rows.
 */
record Graph(int rows, boolean dense, List<Column> columns, List<Edge> edges) {
  /**
   * @param nodes one for each row, or null where the row is empty
   */
  record Column(String title, List<@Nullable Node> nodes) {}

  record Edge(Tone tone, String path) {}

  private static final List<Category> ORDER =
      List.of(Category.SOURCE, Category.QUERY, Category.REACTION);
  private static final int ROOMY_ROWS = 9;
  private static final int WIDTH = 28;
  private static final int GAP = 8;

  static Graph of(Board board) {
    Map<String, Integer> row = new HashMap<>();
    int rows = 0;
    for (Category category : ORDER) {
      for (Node node : board.all(category)) {
        rows = place(board, node, rows, row);
      }
    }
    List<Column> columns = new ArrayList<>();
    for (Category category : ORDER) {
      List<@Nullable Node> nodes = new ArrayList<>(Collections.nCopies(rows, null));
      board.all(category).forEach(node -> nodes.set(requireNonNull(row.get(node.url())), node));
      columns.add(new Column(category.plural(), nodes));
    }
    List<@Nullable Node> queries = columns.get(ORDER.indexOf(Category.QUERY)).nodes();
    List<Edge> edges = new ArrayList<>();
    for (Node to : board.nodes()) {
      board
          .followedBy(to)
          .forEach(from -> edges.add(new Edge(tone(to), path(from, to, row, queries))));
    }
    edges.sort(Comparator.comparing(Edge::tone));
    return new Graph(rows, rows > ROOMY_ROWS, columns, edges);
  }

  /** Gives rows to a node and its followers, and returns the next row that is free. */
  private static int place(Board board, Node node, int free, Map<String, Integer> row) {
    if (row.putIfAbsent(node.url(), free) != null) {
      return free;
    }
    int next = free;
    for (Node follower : board.followersOf(node)) {
      next = place(board, follower, next, row);
    }
    return Math.max(next, free + 1);
  }

  private static Tone tone(Node to) {
    if (to.tone() == Tone.BAD || to.isPaused()) {
      return to.tone();
    }
    return to.rate() > 0 ? Tone.BUSY : Tone.IDLE;
  }

  /**
   * An edge that skips the queries passes in its follower's row, or below a query that is there.
   */
  private static String path(
      Node from, Node to, Map<String, Integer> row, List<@Nullable Node> queries) {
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

  private static int left(Node node) {
    return ORDER.indexOf(node.entry().category()) * (WIDTH + GAP);
  }
}
