package io.pgreflex.reaction.table;

import io.pgreflex.pipeline.TableDefinition;
import io.pgreflex.pipeline.TableDefinition.Partition;
import io.pgreflex.pipeline.TableDefinition.UserType;
import io.pgreflex.pipeline.TableLayout;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * What a kept table was last fitted to. It is stored in the target as JSON, in the transaction that
 * alters the table, so the names of its components must not change.
 *
 * @param identity see {@link TableLayout#identity}
 * @param key the names of the key's columns
 * @param keyPending whether the table gets that key only when its rows are replaced
 * @param constraints see {@link TableDefinition#constraints}
 * @param types those that are not built in, by their names in SQL
 */
record SourceNote(
    String identity,
    List<Column> columns,
    List<String> key,
    boolean keyPending,
    Map<String, String> constraints,
    Map<String, UserType> types,
    List<Partition> partitions) {

  /** See {@link TableDefinition.Column}. */
  record Column(
      int number,
      String name,
      String type,
      boolean notNull,
      @Nullable String expression,
      Map<String, String> functions) {}

  static SourceNote of(TableLayout layout, TableDefinition source, boolean keyPending) {
    Map<String, UserType> types = new TreeMap<>();
    source
        .columns()
        .forEach(column -> column.userTypes().forEach(type -> types.put(type.sql(), type)));
    return new SourceNote(
        layout.identity(),
        source.columns().stream()
            .map(
                c ->
                    new Column(
                        c.number(), c.name(), c.type(), c.notNull(), c.expression(), c.functions()))
            .toList(),
        layout.shape().keyNames(),
        keyPending,
        source.constraints(),
        types,
        source.partitions());
  }

  /** Whether a domain of the column has been replaced by one of the same name with another base. */
  boolean hasOtherBase(TableDefinition.Column now) {
    return now.userTypes().stream()
        .anyMatch(
            type -> !Objects.equals(types.getOrDefault(type.sql(), type).base(), type.base()));
  }

  /** What a column was before. In a table that has replaced the source, only its name can tell. */
  @Nullable Column former(TableLayout layout, TableDefinition.Column now) {
    boolean sameTable = identity.equals(layout.identity());
    return columns.stream()
        .filter(
            column -> sameTable ? column.number == now.number() : column.name.equals(now.name()))
        .findAny()
        .orElse(null);
  }
}
