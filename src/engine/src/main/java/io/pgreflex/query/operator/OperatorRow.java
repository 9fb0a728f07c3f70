package io.pgreflex.query.operator;

import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.expression.ValueOrder;
import io.pgreflex.query.state.RowId;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row between two operators. Its slots are never changed.
 *
 * @param id a hash of the keys of the matched rows, or of the group
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are compared by id, never by equals.
public record OperatorRow(RowId id, @Nullable Object[] slots) {
  /** The same row, with one more slot. */
  OperatorRow with(@Nullable Object value) {
    @Nullable Object[] longer = Arrays.copyOf(slots, slots.length + 1);
    longer[slots.length] = value;
    return new OperatorRow(id, longer);
  }

  /** Ids are added, so that a match has the same id in whatever order its tables are joined. */
  OperatorRow joinedTo(OperatorRow right) {
    @Nullable Object[] both = Arrays.copyOf(slots, slots.length + right.slots.length);
    System.arraycopy(right.slots, 0, both, slots.length, right.slots.length);
    return new OperatorRow(id.plus(right.id), both);
  }

  boolean hasSameSlots(@Nullable OperatorRow other) {
    return other != null && ValueOrder.compareExactly(slots, other.slots) == 0;
  }

  /** The row as one value, which a {@link ValueCodec} can write. */
  @Nullable Object[] flat() {
    return with(id).slots;
  }

  static OperatorRow ofFlat(Object value) {
    Object[] flat = (Object[]) value;
    return new OperatorRow(idOfFlat(flat), Arrays.copyOf(flat, flat.length - 1));
  }

  static RowId idOfFlat(Object[] flat) {
    return (RowId) flat[flat.length - 1];
  }

  long footprint() {
    return 56 + HeapSize.of(slots);
  }
}
