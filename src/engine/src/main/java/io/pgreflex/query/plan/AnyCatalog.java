package io.pgreflex.query.plan;

import io.pgreflex.event.Relation;
import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.value.ColumnDefinition;
import java.util.List;

/** Accepts every name, so that the rest of a query can be checked without a database. */
final class AnyCatalog implements QueryCatalog {
  private static final Relation TABLE =
      new Relation("", "any", "table", List.of(), List.of(), false);

  @Override
  public Relation table(String label, TextRange at) {
    return TABLE;
  }

  @Override
  public ColumnDefinition column(Relation table, String name, TextRange at) {
    return new ColumnDefinition(name, ExpressionTypes.DYNAMIC);
  }

  @Override
  public boolean followsTypes() {
    return false;
  }

  @Override
  public List<JoinPath> paths(String type, TextRange at) {
    return List.of(new JoinPath(TABLE, List.of(), TABLE, List.of()));
  }
}
