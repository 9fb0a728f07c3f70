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
    List<Edge> edges = new ArrayList<>();
    for (Node to : board.nodes()) {
      board.followedBy(to).forEach(from -> edges.add(new Edge(tone(to), path(from, to, row))));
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

  /** It changes rows in the first gap, and so passes the queries in its follower's own row. */
  private static String path(Node from, Node to, Map<String, Integer> row) {
    int start = left(from) + WIDTH;
    int middle = start + GAP / 2;
    return "M%s %s.5C%s %2$s.5 %3$s %4$s.5 %5$s %4$s.5H%6$s"
        .formatted(start, row.get(from.url()), middle, row.get(to.url()), start + GAP, left(to));
  }

  private static int left(Node node) {
    return ORDER.indexOf(node.entry().category()) * (WIDTH + GAP);
  }
}
