package io.pgreflex.query.plan;

import io.pgreflex.event.Relation;
import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.value.ColumnDefinition;
import java.util.List;

/** Where a query's names are looked up. Each method refuses a name that it does not know. */
public interface QueryCatalog {
  Relation table(String label, TextRange at);

  ColumnDefinition column(Relation table, String name, TextRange at);

  /** Whether values compare as the types of their columns do, and not all as Cypher's values. */
  boolean followsTypes();

  /** Every way that a relationship of this name can be followed; at least one. */
  List<Route> routes(String type, TextRange at);

  /** A declared join, or a foreign key: rows are related where these columns are equal. */
  record Route(Relation from, List<String> fromColumns, Relation to, List<String> toColumns) {
    Route reversed() {
      return new Route(to, toColumns, from, fromColumns);
    }
  }
}
