package io.pgreflex.query;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.plan.QueryTable;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.RowId;
import io.pgreflex.value.ColumnDefinition;
import java.util.List;
import java.util.Set;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** Maps the columns that a query keeps to their positions in one version of a table. */
final class ColumnLayout {
  private static final int CHANGE_TIME = -1;
  // PostgreSQL moves a value out of line only if it is larger than the pointer that replaces it.
  private static final int NEVER_TOASTED_BYTES = 12;

  private final int[] indexes;
  private final int[] inlineBytes;
  private final int identifying;
  private final RowIdHasher hasher;
  private final RowId ofTable;
  private final PackedRow.Builder builder = new PackedRow.Builder();

  /** Throws a STALE fault if the kept rows do not fit this version of the table. */
  ColumnLayout(QueryTable table, Relation relation, RowIdHasher hasher) {
    List<ColumnDefinition> kept = table.columns();
    if (!keyOf(relation).equals(keyOf(table.relation()))) {
      throw stale("The key of " + relation.label() + " has changed.");
    }
    if (table.sums() != null && !relation.wholeOldRow()) {
      throw stale(relation.label() + " no longer has REPLICA IDENTITY FULL.");
    }
    indexes = kept.stream().mapToInt(column -> indexOf(column, relation)).toArray();
    inlineBytes = kept.stream().mapToInt(ColumnLayout::inlineBytes).toArray();
    identifying =
        relation.key().isEmpty() || table.sums() != null ? kept.size() : relation.key().size();
    this.hasher = hasher;
    ofTable = hasher.start().add(relation.feed()).add(relation.schema()).add(relation.name()).id();
  }

  static Fault stale(String problem) {
    return new Fault(FailureCode.OUT_OF_DATE, problem, "Its tables must be read again.");
  }

  /** Hashes the row's key or, in a table that has none or is only summed, all the kept columns. */
  RowId id(Tuple row) {
    hasher.start();
    for (int i = 0; i < identifying; i++) {
      int index = indexes[i];
      if (index == CHANGE_TIME || row.isNull(index) || !row.isSent(index)) {
        hasher.add(null);
      } else {
        hasher.addBytes(row.bytes(), row.offset(index), row.length(index));
      }
    }
    return hasher.id().plus(ofTable);
  }

  /** Whether every kept column was sent. */
  boolean isAllSent(Tuple row) {
    for (int index : indexes) {
      if (index != CHANGE_TIME && !row.isSent(index)) {
        return false;
      }
    }
    return true;
  }

  /** The old row supplies the values that were not sent. It may be null only if all were. */
  byte[] pack(RowId id, Tuple row, byte @Nullable [] old, long micros) {
    for (int i = 0; i < indexes.length; i++) {
      int index = indexes[i];
      if (index == CHANGE_TIME) {
        builder.add(Long.toString(micros));
      } else if (!row.isSent(index)) {
        builder.copy(requireNonNull(old), i);
      } else if (row.isNull(index)) {
        builder.add(null);
      } else {
        builder.add(row.bytes(), row.offset(index), row.length(index));
      }
    }
    return builder.build(id);
  }

  /** When a kept row last changed, or 0 if the query does not keep that. */
  long changeTime(byte[] kept) {
    int column = ArrayUtils.indexOf(indexes, CHANGE_TIME);
    return column < 0 ? 0 : Long.parseLong(requireNonNull(PackedRow.texts(kept).get(column)));
  }

  /** Whether a later update might leave out one of the kept values. A key is always sent. */
  boolean mayBeToasted(Tuple row) {
    for (int i = identifying; i < indexes.length; i++) {
      int index = indexes[i];
      if (index != CHANGE_TIME
          && !row.isNull(index)
          && (!row.isSent(index) || row.length(index) > inlineBytes[i])) {
        return true;
      }
    }
    return false;
  }

  private static int indexOf(ColumnDefinition column, Relation relation) {
    if (column.equals(QueryTable.CHANGED)) {
      return CHANGE_TIME;
    }
    int index = relation.indexOf(column.name());
    if (index < 0 || !relation.columns().get(index).isReadLike(column)) {
      String change = index < 0 ? "is gone" : "has another type";
      throw stale("The column %s of %s %s.".formatted(column.name(), relation.label(), change));
    }
    return index;
  }

  /** The longest text, in bytes, for which PostgreSQL is sure not to TOAST a value. */
  private static int inlineBytes(ColumnDefinition column) {
    return switch (column.type().kind()) {
      case TEXT, NUMERIC, BYTES -> NEVER_TOASTED_BYTES;
      case JSON, ARRAY, COMPOSITE -> -1;
      default -> Integer.MAX_VALUE;
    };
  }

  private static Set<String> keyOf(Relation table) {
    return Set.copyOf(table.keyNames());
  }
}
