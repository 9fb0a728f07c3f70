package io.pgreflex.query.plan;

import io.pgreflex.event.Relation;
import io.pgreflex.query.cypher.Clause;
import io.pgreflex.query.cypher.Expr;
import io.pgreflex.query.cypher.TextRange;
import static java.util.Objects.requireNonNull;

import io.pgreflex.query.plan.QueryCatalog.Route;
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

  private record Hop(String type, Route route, Expr from, Expr to) {}

  private final QueryCatalog catalog;
  private final Map<String, Relation> tables = new HashMap<>();
  private final List<Hop> hops = new ArrayList<>();
  private final List<Node> nodes = new ArrayList<>();
  private final List<Expr> conditions = new ArrayList<>();

  MatchPattern(QueryPlan plan, Clause.Match match, VariableScope outer) {
    catalog = plan.catalog();
    if (match.nodes().size() > MAX_NODES) {
      throw match
          .nodes()
          .get(MAX_NODES)
          .at()
          .error("A MATCH may have at most " + MAX_NODES + " nodes.");
    }
    match.nodes().forEach(node -> label(node, outer));
    match.links().forEach(this::follow);
    match.links().stream()
        .flatMap(link -> Stream.ofNullable(link.variable()))
        .forEach(plan.relationships()::add);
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

  List<Node> nodes() {
    return nodes;
  }

  Set<String> variables() {
    return nodes.stream().map(Node::variable).collect(Collectors.toSet());
  }

  List<Expr> conditions() {
    return conditions;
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

  // The arrow matters only where the tables do not tell which end is which.
  private void follow(Clause.Link link) {
    List<Route> routes = catalog.routes(link.type(), link.at());
    List<Route> forward = routes.stream().filter(route -> fits(route, link)).toList();
    List<Route> backward = routes.stream().filter(route -> fits(route.reversed(), link)).toList();
    if (forward.isEmpty() && backward.isEmpty()) {
      Route route = routes.get(0);
      throw link.at()
          .error(
              "%s relates %s and %s, not these two."
                  .formatted(link.type(), route.from().label(), route.to().label()));
    }
    List<Route> fitting = forward.isEmpty() ? backward : forward;
    Route route = fitting.get(0);
    boolean eitherWay = !link.directed() && !forward.isEmpty() && !backward.isEmpty();
    if (fitting.size() > 1 || (eitherWay && !route.fromColumns().isEmpty())) {
      throw link.at()
          .error(
              link.type()
                  + " could be followed in several ways. Give it an arrow, and both nodes a table.");
    }
    Expr from = Expr.variable(forward.isEmpty() ? link.to() : link.from(), link.at());
    Expr to = Expr.variable(forward.isEmpty() ? link.from() : link.to(), link.at());
    add(new Hop(link.type(), route, from, to), link.at());
  }

  private boolean fits(Route route, Clause.Link link) {
    return tables.getOrDefault(link.from(), route.from()).equals(route.from())
        && tables.getOrDefault(link.to(), route.to()).equals(route.to());
  }

  private void add(Hop hop, TextRange at) {
    tables.put(hop.from.name(), hop.route.from());
    tables.put(hop.to.name(), hop.route.to());
    for (int i = 0; i < hop.route.fromColumns().size(); i++) {
      Expr from = column(hop.from, hop.route.fromColumns().get(i), at);
      Expr to = column(hop.to, hop.route.toColumns().get(i), at);
      conditions.add(
          Expr.call("=", at.saying(from.at().text() + " = " + to.at().text()), from, to));
    }
    // As in all Cypher, one match never takes the same relationship twice.
    for (Hop other : hops) {
      if (other.type.equals(hop.type) && other.route.equals(hop.route)) {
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
