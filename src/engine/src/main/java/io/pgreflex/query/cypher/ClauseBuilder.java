package io.pgreflex.query.cypher;

import static io.pgreflex.query.cypher.TokenReader.name;
import static io.pgreflex.query.cypher.TokenReader.place;

import io.pgreflex.query.cypher.CypherParser.ClauseContext;
import io.pgreflex.query.cypher.CypherParser.ItemContext;
import io.pgreflex.query.cypher.CypherParser.LinkContext;
import io.pgreflex.query.cypher.CypherParser.MatchContext;
import io.pgreflex.query.cypher.CypherParser.NodeContext;
import io.pgreflex.query.cypher.CypherParser.ProjectionContext;
import io.pgreflex.query.cypher.CypherParser.QueryContext;
import io.pgreflex.query.cypher.CypherParser.UnwindContext;
import io.pgreflex.query.cypher.CypherParser.WhereContext;
import io.pgreflex.query.cypher.CypherParser.WithContext;
import java.util.ArrayList;
import java.util.List;
import org.antlr.v4.runtime.ParserRuleContext;
import org.jspecify.annotations.Nullable;

/** Builds clauses from the parse tree. */
final class ClauseBuilder {
  private static final int MAX_CLAUSES = 64;

  private ClauseBuilder() {}

  static List<Clause> of(QueryContext query) {
    List<Clause> clauses = new ArrayList<>();
    for (ClauseContext clause : query.clause()) {
      if (clauses.size() == MAX_CLAUSES) {
        throw place(clause).error("A query may have at most " + MAX_CLAUSES + " clauses.");
      } else if (clause instanceof MatchContext match) {
        clauses.add(match(match.OPTIONAL() != null, match.path(), match.where()));
      } else if (clause instanceof UnwindContext unwind) {
        clauses.add(
            new Clause.Unwind(ExprBuilder.of(unwind.expression()), name(unwind.variable())));
      } else if (clause instanceof WithContext with) {
        clauses.add(projection(with.projection(), with.where()));
      }
    }
    clauses.add(projection(query.projection(), null));
    return clauses;
  }

  /** Each path is a rule whose children are nodes with relationships between them. */
  static Clause.Match match(
      boolean optional, List<? extends ParserRuleContext> paths, @Nullable WhereContext where) {
    List<Clause.Node> nodes = new ArrayList<>();
    List<Clause.Link> links = new ArrayList<>();
    List<Expr> properties = new ArrayList<>();
    for (ParserRuleContext path : paths) {
      List<NodeContext> steps = path.getRuleContexts(NodeContext.class);
      for (int i = 0; i < steps.size(); i++) {
        NodeContext node = steps.get(i);
        String label = node.name().isEmpty() ? null : TokenReader.dotted(node.name());
        nodes.add(new Clause.Node(variable(node), label, place(node)));
        properties.addAll(properties(node));
        if (i > 0) {
          LinkContext link = path.getRuleContext(LinkContext.class, i - 1);
          links.add(link(link, variable(steps.get(i - 1)), variable(node)));
        }
      }
    }
    return new Clause.Match(optional, nodes, links, properties, condition(where));
  }

  private static String variable(NodeContext node) {
    return node.variable() == null ? " " + node.getStart().getStartIndex() : name(node.variable());
  }

  private static List<Expr> properties(NodeContext node) {
    List<Expr> equalities = new ArrayList<>();
    for (int i = 0; node.map() != null && i < node.map().name().size(); i++) {
      TextRange key = place(node.map().name(i));
      Expr column = Expr.variable(variable(node), key).property(name(node.map().name(i)), key);
      Expr value = ExprBuilder.of(node.map().expression(i));
      TextRange at = key.saying(key.text() + " = " + value.at().text());
      equalities.add(Expr.call("=", at, column, value));
    }
    return equalities;
  }

  private static Clause.Link link(LinkContext link, String left, String right) {
    TextRange at = place(link);
    if (link.hops() != null) {
      throw at.error("Paths of variable length are not supported. Write each hop.");
    } else if (link.name() == null) {
      throw at.error("A relationship needs the name of a join or a foreign key: -[:NAME]->.");
    }
    String variable = link.variable() == null ? null : name(link.variable());
    boolean directed = (link.left == null) != (link.right == null);
    return link.left == null
        ? new Clause.Link(variable, name(link.name()), left, right, directed, at)
        : new Clause.Link(variable, name(link.name()), right, left, directed, at);
  }

  private static Clause projection(ProjectionContext rule, @Nullable WhereContext where) {
    return new Clause.Projection(
        rule.DISTINCT() != null,
        rule.star != null,
        rule.item().stream().map(ClauseBuilder::item).toList(),
        rule.sortKey().stream()
            .map(key -> new Clause.SortKey(ExprBuilder.of(key.expression()), key.DESC() != null))
            .toList(),
        rule.skip == null ? null : ExprBuilder.of(rule.skip),
        rule.limit == null ? null : ExprBuilder.of(rule.limit),
        condition(where),
        place(rule));
  }

  private static Clause.Item item(ItemContext item) {
    Expr value = ExprBuilder.of(item.expression());
    if (item.name() != null) {
      return new Clause.Item(name(item.name()), value);
    }
    boolean named = value.kind() == Expr.Kind.PROPERTY || value.kind() == Expr.Kind.VARIABLE;
    return new Clause.Item(named ? value.name() : place(item).text(), value);
  }

  private static @Nullable Expr condition(@Nullable WhereContext where) {
    return where == null ? null : ExprBuilder.of(where.expression());
  }
}
