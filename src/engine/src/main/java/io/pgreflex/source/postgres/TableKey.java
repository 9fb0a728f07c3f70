package io.pgreflex.source.postgres;

import io.pgreflex.fault.BadSetting;
import io.pgreflex.postgres.TableName;
import java.util.List;

/** An entry of {@code tableKeys}: what identifies a row of a table with REPLICA IDENTITY FULL. */
public record TableKey(String table, List<String> keyColumns) {
  public TableKey {
    TableName.parse(table, "table");
    if (keyColumns.isEmpty()) {
      throw new BadSetting("keyColumns must name at least one column.", "keyColumns");
    }
  }
}
