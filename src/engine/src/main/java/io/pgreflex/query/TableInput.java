package io.pgreflex.query;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.operator.PartialAggregate;
import io.pgreflex.query.plan.QueryTable;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.RowStore;
import io.pgreflex.value.ExactJson;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Applies the events of one version of a table to its kept rows, and notifies its scans. */
final class TableInput {
  private final QueryTable table;
  private final RowStore rows;
  private final Relation relation;
  private final ColumnLayout layout;

  TableInput(QueryTable table, Relation relation, RowIdHasher hasher) {
    this.table = table;
    this.relation = relation;
    rows = table.rows();
    layout = new ColumnLayout(table, relation, hasher);
  }

  /** Returns false, and skips the event, if its row is unknown and was sent only in part. */
  boolean apply(Event event, long micros) {
    PartialAggregate sums = table.sums();
    if (event.operation() == Operation.TRUNCATE && sums != null) {
      sums.truncate();
      return true;
    } else if (event.operation() == Operation.TRUNCATE) {
      rows.forEach(row -> table.send(row, -1));
      rows.clear();
      return true;
    }
    Tuple before = event.before();
    Tuple after = event.after();
    if (before != null && after != null) {
      after = after.completedFrom(before);
    }
    if (sums != null) {
      applyToSums(event, before, after);
      return true;
    } else if (relation.key().isEmpty()) {
      return applyWithoutKey(before, after, micros);
    } else if (after == null) {
      remove(layout.id(requireNonNull(before)));
      return true;
    }
    RowId id = layout.id(after);
    RowId oldId = before == null ? id : layout.id(before);
    byte[] old = rows.get(oldId);
    if (old == null && !layout.isAllSent(after)) {
      return false;
    }
    // A row that is read again has not changed just for that.
    if (old != null
        && event.isBackfill()
        && Arrays.equals(old, layout.pack(id, after, old, layout.changeTime(old)))) {
      return true;
    }
    byte[] row = layout.pack(id, after, old, micros);
    if (!oldId.equals(id)) {
      remove(oldId);
      old = rows.get(id);
    }
    replace(old, row, !relation.wholeOldRow() && layout.mayBeToasted(after));
    return true;
  }

  RowId id(Tuple row) {
    return layout.id(row);
  }

  /** The row's key, as JSON. */
  String describe(Tuple row) {
    Map<String, @Nullable String> key = new LinkedHashMap<>();
    relation.key().stream()
        .filter(row::isSent)
        .forEach(i -> key.put(relation.columnName(i), row.text(i)));
    return ExactJson.write(Map.of(relation.name(), key));
  }

  private void applyToSums(Event event, @Nullable Tuple before, @Nullable Tuple after) {
    byte[] old = event.operation() == Operation.INSERT ? null : packWhole(before);
    byte[] row = event.operation() == Operation.DELETE ? null : packWhole(after);
    if (!Arrays.equals(old, row)) {
      if (old != null) {
        table.send(old, -1);
      }
      if (row != null) {
        table.send(row, 1);
      }
    }
  }

  private byte[] packWhole(@Nullable Tuple row) {
    if (row == null || !layout.isAllSent(row)) {
      throw ColumnLayout.stale(
          "A change of " + relation.label() + " has left out a value that is summed.");
    }
    return layout.pack(layout.id(row), row, null, 0);
  }

  // Equal rows are numbered from 0, and the one with the highest number is removed first.
  private boolean applyWithoutKey(@Nullable Tuple before, @Nullable Tuple after, long micros) {
    if (before != null) {
      RowId values = layout.id(before);
      remove(values.variant(copies(values) - 1));
    }
    if (after != null && layout.isAllSent(after)) {
      RowId values = layout.id(after);
      replace(null, layout.pack(values.variant(copies(values)), after, null, micros), false);
    }
    return after == null || layout.isAllSent(after);
  }

  private long copies(RowId values) {
    long count = 0;
    long step = 1;
    for (; has(values, count + step - 1); step *= 2) {
      count += step;
    }
    for (step /= 2; step > 0; step /= 2) {
      count += has(values, count + step - 1) ? step : 0;
    }
    return count;
  }

  private boolean has(RowId values, long copy) {
    return rows.get(values.variant(copy)) != null;
  }

  // A row that every scan filters out is kept only if a later update could need its values.
  private void replace(byte @Nullable [] old, byte[] row, boolean keepAnyway) {
    if (Arrays.equals(old, row)) {
      return;
    } else if (old != null) {
      table.send(old, -1);
    }
    if (table.send(row, 1) || keepAnyway) {
      rows.put(row);
    } else if (old != null) {
      rows.remove(PackedRow.id(old));
    }
  }

  private void remove(RowId id) {
    byte[] old = rows.get(id);
    if (old != null) {
      table.send(old, -1);
      rows.remove(id);
    }
  }
}
