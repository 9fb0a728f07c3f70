package io.pgreflex.value;

import java.util.List;

/** A column of a table or of a query's result, or a field of a composite type. */
public record Column(String name, Type type) {
  /** Whether the two have one name, and types that differ at most in their origin. */
  public boolean isReadLike(Column other) {
    return name.equals(other.name) && type.portable().equals(other.type.portable());
  }

  /** See {@link Type#portable}. */
  public static List<Column> portable(List<Column> columns) {
    return columns.stream().map(each -> new Column(each.name, each.type.portable())).toList();
  }
}
