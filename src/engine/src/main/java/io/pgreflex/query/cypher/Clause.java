package io.pgreflex.query.cypher;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** One clause of a query. The last is always the projection of RETURN. */
public sealed interface Clause {
  /** A MATCH. The properties are the property maps of its nodes, as equalities. */
  record Match(
      boolean optional,
      List<Node> nodes,
      List<Link> links,
      List<Expr> properties,
      @Nullable Expr where)
      implements Clause {}

  /** A node without a variable is given one that starts with a space. */
  record Node(String variable, @Nullable String label, TextRange at) {}

  /** A relationship between two variables. */
  record Link(
      @Nullable String variable,
      String type,
      String from,
      String to,
      boolean directed,
      TextRange at) {}

  record Unwind(Expr list, String variable) implements Clause {}

  /** WITH or RETURN. With a star, every variable is passed on, before the items. */
  record Projection(
      boolean distinct,
      boolean star,
      List<Item> items,
      List<SortKey> order,
      @Nullable Expr skip,
      @Nullable Expr limit,
      @Nullable Expr where,
      TextRange at)
      implements Clause {}

  record Item(String name, Expr value) {}

  record SortKey(Expr value, boolean descending) {}
}
