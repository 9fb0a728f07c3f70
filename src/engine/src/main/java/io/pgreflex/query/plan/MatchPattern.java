package io.pgreflex.query.plan;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Relation;
import io.pgreflex.query.cypher.Clause;
import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.query.plan.QueryCatalog.JoinPath;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The pattern of a MATCH, as the tables that it brings in and the conditions between them. */
final class MatchPattern {
  private static final int MAX_NODES = 32;

  /** A variable that is new in this pattern. */
  record Node(String variable, QueryTable table, int occurrence) {}

  private record Hop(String type, JoinPath path, Expr from, Expr to) {}

  final List<Node> nodes = new ArrayList<>();
  final List<Expr> conditions = new ArrayList<>();

  private final QueryCatalog catalog;
  private final Map<String, Relation> tables = new HashMap<>();
  private final List<Hop> hops = new ArrayList<>();

  MatchPattern(QueryPlan plan, Clause.Match match, VariableScope outer) {
    catalog = plan.catalog;
    if (match.nodes().size() > MAX_NODES) {
      TextRange at = match.nodes().get(MAX_NODES).at();
      throw at.error("A MATCH may have at most " + MAX_NODES + " nodes.");
    }
    match.nodes().forEach(node -> label(node, outer));
    match.links().forEach(this::follow);
    match.links().stream()
        .flatMap(link -> Stream.ofNullable(link.variable()))
        .forEach(plan.relationships::add);
    Set<String> seen = new HashSet<>(outer.names());
    for (Clause.Node node : match.nodes()) {
      Relation relation = tables.get(node.variable());
      if (relation == null) {
        throw node.at().error("This node needs the name of a table, as in (o:orders).");
      } else if (seen.add(node.variable())) {
        QueryTable table = plan.table(relation);
        nodes.add(new Node(node.variable(), table, table.nextOccurrence()));
      }
    }
    conditions.addAll(match.properties());
  }

  Set<String> variables() {
    return nodes.stream().map(Node::variable).collect(Collectors.toSet());
  }

  private void label(Clause.Node node, VariableScope outer) {
    VariableScope.Slot bound = outer.variables().get(node.variable());
    if (bound != null) {
      QueryTable table = bound.table();
      if (table == null) {
        throw node.at().error(node.variable() + " is a value, and not a row of a table.");
      }
      tables.put(node.variable(), table.relation());
    }
    if (node.label() != null) {
      Relation named = catalog.table(node.label(), node.at());
      Relation earlier = tables.put(node.variable(), named);
      if (earlier != null && !earlier.equals(named)) {
        throw node.at().error(node.variable() + " is a row of " + earlier.label() + " already.");
      }
    }
  }

  // The arrow matters only if the tables do not determine the direction.
  private void follow(Clause.Link link) {
    TextRange at = link.at();
    List<JoinPath> paths = catalog.paths(link.type(), at);
    List<JoinPath> forward = paths.stream().filter(path -> fits(path, link)).toList();
    List<JoinPath> backward = paths.stream().filter(path -> fits(path.reversed(), link)).toList();
    if (forward.isEmpty() && backward.isEmpty()) {
      JoinPath path = paths.get(0);
      throw at.error(
          "%s relates %s and %s, not these two."
              .formatted(link.type(), path.from().label(), path.to().label()));
    }
    List<JoinPath> fitting = forward.isEmpty() ? backward : forward;
    JoinPath path = fitting.get(0);
    boolean eitherWay = !link.directed() && !forward.isEmpty() && !backward.isEmpty();
    if (fitting.size() > 1 || (eitherWay && !path.fromColumns().isEmpty())) {
      throw at.error(
          link.type()
              + " could be followed in several ways. Give it an arrow, and both nodes a table.");
    }
    Expr from = Expr.variable(forward.isEmpty() ? link.to() : link.from(), at);
    Expr to = Expr.variable(forward.isEmpty() ? link.from() : link.to(), at);
    add(new Hop(link.type(), path, from, to), at);
  }

  private boolean fits(JoinPath path, Clause.Link link) {
    return tables.getOrDefault(link.from(), path.from()).equals(path.from())
        && tables.getOrDefault(link.to(), path.to()).equals(path.to());
  }

  private void add(Hop hop, TextRange at) {
    tables.put(hop.from.name(), hop.path.from());
    tables.put(hop.to.name(), hop.path.to());
    for (int i = 0; i < hop.path.fromColumns().size(); i++) {
      Expr from = column(hop.from, hop.path.fromColumns().get(i), at);
      Expr to = column(hop.to, hop.path.toColumns().get(i), at);
      conditions.add(
          Expr.call("=", at.saying(from.at().text() + " = " + to.at().text()), from, to));
    }
    // In Cypher, one match never uses the same relationship twice.
    for (Hop other : hops) {
      if (other.type.equals(hop.type) && other.path.equals(hop.path)) {
        Expr fromDiffers = Expr.call("<>", at, hop.from, other.from);
        Expr toDiffers = Expr.call("<>", at, hop.to, other.to);
        conditions.add(
            Expr.call("or", at.saying("(two different " + hop.type + ")"), fromDiffers, toDiffers));
      }
    }
    hops.add(hop);
  }

  private Expr column(Expr row, String name, TextRange at) {
    String shown =
        row.name().startsWith(" ") ? requireNonNull(tables.get(row.name())).name() : row.name();
    return row.property(name, at.saying(shown + "." + name));
  }
}
