package io.pgreflex.value;

import java.util.List;

/** A column of a table or of a query's result, or a field of a composite type. */
public record ColumnDefinition(String name, ColumnType type) {
  /** Whether the columns have the same name, and types that differ at most in their origin. */
  public boolean isReadLike(ColumnDefinition other) {
    return name.equals(other.name) && type.portable().equals(other.type.portable());
  }

  /** See {@link ColumnType#portable}. */
  public static List<ColumnDefinition> portable(List<ColumnDefinition> columns) {
    return columns.stream()
        .map(each -> new ColumnDefinition(each.name, each.type.portable()))
        .toList();
  }
}
