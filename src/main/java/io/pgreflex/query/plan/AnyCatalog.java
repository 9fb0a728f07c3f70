package io.pgreflex.query.plan;

import io.pgreflex.event.Relation;
import io.pgreflex.query.cypher.Place;
import io.pgreflex.query.expression.Types;
import io.pgreflex.value.Column;
import java.util.List;

/** Knows every name, so that all else about a query can be checked without a database. */
final class AnyCatalog implements Catalog {
  private static final Relation TABLE =
      new Relation("", "any", "table", List.of(), List.of(), false);

  @Override
  public Relation table(String label, Place at) {
    return TABLE;
  }

  @Override
  public Column column(Relation table, String name, Place at) {
    return new Column(name, Types.DYNAMIC);
  }

  @Override
  public boolean followsTypes() {
    return false;
  }

  @Override
  public List<Route> routes(String type, Place at) {
    return List.of(new Route(TABLE, List.of(), TABLE, List.of()));
  }
}
