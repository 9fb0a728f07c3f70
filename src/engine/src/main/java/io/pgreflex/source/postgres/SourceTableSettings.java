package io.pgreflex.source.postgres;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.TableName;
import io.pgreflex.source.postgres.scope.CaptureScope;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An entry of {@code tables}.
 *
 * @param columns those to capture; empty for all
 * @param where a SQL condition that a row must meet
 */
public record SourceTableSettings(String name, List<String> columns, @Nullable String where) {
  public SourceTableSettings {
    if (CaptureScope.OWN_SCHEMAS.contains(TableName.parse(name, "name").schema())) {
      throw new BadSetting(name + " is pgreflex's own state, which cannot be tracked.", "name");
    }
    if (Set.copyOf(columns).size() < columns.size()) {
      throw new BadSetting("A column of " + name + " is listed twice.", "columns");
    }
    if (where != null && where.isBlank()) {
      throw new BadSetting("where is empty. Give a condition, or leave the key out.", "where");
    }
  }

  public static SourceTableSettings of(String name) {
    return new SourceTableSettings(name, List.of(), null);
  }

  public TableName table() {
    return TableName.parse(name, "name");
  }
}
