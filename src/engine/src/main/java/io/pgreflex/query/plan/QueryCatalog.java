package io.pgreflex.query.plan;

import io.pgreflex.event.Relation;
import io.pgreflex.query.cypher.TextRange;
import io.pgreflex.value.ColumnDefinition;
import java.util.List;

/** Resolves the names in a query. Each method throws for a name that it does not know. */
public interface QueryCatalog {
  Relation table(String label, TextRange at);

  ColumnDefinition column(Relation table, String name, TextRange at);

  /** Whether values compare as their columns' types do, rather than all by Cypher's rules. */
  boolean followsTypes();

  /** Every way that a relationship of this name can be followed; at least one. */
  List<JoinPath> paths(String type, TextRange at);

  /** A declared join, or a foreign key: rows are related where these columns are equal. */
  record JoinPath(Relation from, List<String> fromColumns, Relation to, List<String> toColumns) {
    JoinPath reversed() {
      return new JoinPath(to, toColumns, from, fromColumns);
    }
  }

  /** Whether sums may take the place of a table's rows. It decides what the saved state means. */
  default boolean mayKeepOnlySums() {
    return false;
  }
}
