package io.pgreflex.source.postgres.continuity;

import io.pgreflex.pipeline.TableChange.Effect;
import io.pgreflex.source.postgres.continuity.CatalogTable.Column;
import io.pgreflex.source.postgres.continuity.CatalogTable.Definition;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * Compares two definitions of one table, column by column. A rewrite gives it, or its leaves, a new
 * file.
 */
record ColumnComparison(
    Definition before,
    Definition now,
    boolean hasNewFile,
    Predicate<Column> hasAlteredType,
    TableDrift drift) {
  void run() {
    Map<Integer, Column> old = new HashMap<>();
    before.columns().forEach(column -> old.put(column.number(), column));
    for (Column column : now.columns()) {
      Column was = old.remove(column.number());
      if (was == null) {
        added(column);
      } else {
        compare(was, column);
      }
    }
    old.values().forEach(gone -> changed(gone, "lost the column %s"));
    // A column that came and went has left its place in the events of that time.
    if (now.dropped() != before.dropped()) {
      drift.reordered = true;
      if (old.isEmpty()) {
        drift.found("lost a column");
      }
    }
    if (!now.references().equals(before.references())) {
      drift.found("has other foreign keys");
    }
    if (!now.key().equals(before.key())) {
      drift.reordered = true;
      drift.found("has another key", Effect.ROWS);
    }
  }

  private void added(Column column) {
    if (before.columns().stream().anyMatch(old -> old.name().equals(column.name()))) {
      changed(column, "has a new column in place of %s", Effect.MISSED);
    } else if (hasNewFile) {
      changed(column, "was rewritten for its new column %s", Effect.MISSED);
    } else if (hasAlteredType.test(column)) {
      changed(column, "gained the column %s, whose type was then altered", Effect.MISSED);
    } else {
      drift.added.add(column.number());
      drift.columns.add(column.name());
      drift.found("gained the column " + column.name());
    }
  }

  private void compare(Column was, Column column) {
    if (!was.name().equals(column.name())) {
      drift.columns.addAll(List.of(was.name(), column.name()));
      drift.found("had its column %s renamed to %s".formatted(was.name(), column.name()));
    }
    if (hasNewFile && !was.version().equals(column.version())) {
      changed(column, "had its column %s rewritten", Effect.MISSED);
    } else if (!was.type().equals(column.type()) || was.streamed() != column.streamed()) {
      changed(column, "has another type in its column %s");
    } else if (!new HashSet<>(column.typeParts()).containsAll(was.typeParts())) {
      changed(column, "has another spelling for the values of %s", Effect.MISSED);
    }
  }

  private void changed(Column column, String what, Effect... effects) {
    drift.reordered = true;
    drift.columns.add(column.name());
    drift.found(what.formatted(column.name()), effects);
  }
}
