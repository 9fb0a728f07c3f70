package io.pgreflex.query;

import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.plan.QueryTable;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.RowId;
import io.pgreflex.value.ColumnDefinition;
import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Where the columns that a query keeps are in the rows of one shape of their table. */
final class ColumnLayout {
  private static final int CHANGE_TIME = -1;
  // PostgreSQL moves a value out of line only if it is larger than the pointer that replaces it.
  private static final int NEVER_TOASTED_BYTES = 12;

  private final int[] places;
  private final int[] inlineBytes;
  private final int identifying;
  private final RowIdHasher fingerprint;
  private final RowId ofTable;
  private final PackedRow.Builder builder = new PackedRow.Builder();

  /**
   * @throws Fault of kind STALE if the kept rows do not fit this shape
   */
  ColumnLayout(QueryTable table, Relation shape, RowIdHasher fingerprint) {
    List<ColumnDefinition> kept = table.columns();
    if (!keyOf(shape).equals(keyOf(table.relation()))) {
      throw stale("The key of " + shape.label() + " has changed.");
    }
    places = kept.stream().mapToInt(column -> placeOf(column, shape)).toArray();
    inlineBytes = kept.stream().mapToInt(ColumnLayout::inlineBytes).toArray();
    identifying = shape.key().isEmpty() ? kept.size() : shape.key().size();
    this.fingerprint = fingerprint;
    ofTable = fingerprint.start().add(shape.feed()).add(shape.schema()).add(shape.name()).id();
  }

  static Fault stale(String problem) {
    return new Fault(Fault.Kind.STALE, problem, "Its tables must be read again.");
  }

  /** Made from the row's key or, without a key, from all that is kept. */
  RowId id(Tuple row) {
    fingerprint.start();
    for (int i = 0; i < identifying; i++) {
      int place = places[i];
      if (place == CHANGE_TIME || row.isNull(place) || !row.isSent(place)) {
        fingerprint.add(null);
      } else {
        fingerprint.addBytes(row.bytes(), row.offset(place), row.length(place));
      }
    }
    return fingerprint.id().plus(ofTable);
  }

  /** Whether every kept column was sent. */
  boolean isWhole(Tuple row) {
    for (int place : places) {
      if (place != CHANGE_TIME && !row.isSent(place)) {
        return false;
      }
    }
    return true;
  }

  /**
   * @param old gives what was not sent; null only if the row is whole
   */
  byte[] pack(RowId id, Tuple row, byte @Nullable [] old, long micros) {
    for (int i = 0; i < places.length; i++) {
      int place = places[i];
      if (place == CHANGE_TIME) {
        builder.add(Long.toString(micros));
      } else if (!row.isSent(place)) {
        builder.copy(requireNonNull(old), i);
      } else if (row.isNull(place)) {
        builder.add(null);
      } else {
        builder.add(row.bytes(), row.offset(place), row.length(place));
      }
    }
    return builder.build(id);
  }

  /** Whether a later update might leave out one of the kept values. A key is always sent. */
  boolean mayBeToasted(Tuple row) {
    for (int i = identifying; i < places.length; i++) {
      int place = places[i];
      if (place != CHANGE_TIME
          && !row.isNull(place)
          && (!row.isSent(place) || row.length(place) > inlineBytes[i])) {
        return true;
      }
    }
    return false;
  }

  private static int placeOf(ColumnDefinition column, Relation shape) {
    if (column.equals(QueryTable.CHANGED)) {
      return CHANGE_TIME;
    }
    int place = shape.indexOf(column.name());
    if (place < 0 || !shape.columns().get(place).isReadLike(column)) {
      throw stale(
          "The column %s of %s %s."
              .formatted(column.name(), shape.label(), place < 0 ? "is gone" : "has another type"));
    }
    return place;
  }

  /** Up to how many bytes of text a value is sure to stay in its row. */
  private static int inlineBytes(ColumnDefinition column) {
    return switch (column.type().kind()) {
      case TEXT, NUMERIC, BYTES -> NEVER_TOASTED_BYTES;
      case JSON, ARRAY, COMPOSITE -> -1;
      default -> Integer.MAX_VALUE;
    };
  }

  private static Set<String> keyOf(Relation table) {
    return table.key().stream().map(i -> table.columns().get(i).name()).collect(Collectors.toSet());
  }
}
