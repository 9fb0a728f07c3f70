package io.pgreflex.event;

import java.util.List;
import java.util.function.UnaryOperator;

/**
 * A constraint between two tables of a source, which a query can follow by its name.
 *
 * @param columns the columns of {@code from}, in the order of the {@code referenced} ones of {@code
 *     to}
 */
public record ForeignKey(
    String name, Relation from, List<String> columns, Relation to, List<String> referenced) {
  public ForeignKey renamed(UnaryOperator<Relation> rename) {
    return new ForeignKey(name, rename.apply(from), columns, rename.apply(to), referenced);
  }
}
