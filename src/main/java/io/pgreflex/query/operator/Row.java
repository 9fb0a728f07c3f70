package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Footprint;
import io.pgreflex.query.expression.Order;
import io.pgreflex.query.state.Id;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A row between two operators. Its slots are never changed.
 *
 * @param id made from what identifies it: the keys of the matched rows, or the group
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are compared by id, and the array is the point.
public record Row(Id id, @Nullable Object[] slots) {
  /** The same row, with one more slot. */
  Row with(@Nullable Object value) {
    @Nullable Object[] longer = Arrays.copyOf(slots, slots.length + 1);
    longer[slots.length] = value;
    return new Row(id, longer);
  }

  /** Ids are added, so that a match has the same id in whatever order its tables are joined. */
  Row joinedTo(Row right) {
    @Nullable Object[] both = Arrays.copyOf(slots, slots.length + right.slots.length);
    System.arraycopy(right.slots, 0, both, slots.length, right.slots.length);
    return new Row(id.plus(right.id), both);
  }

  boolean hasSameSlots(@Nullable Row other) {
    return other != null && Order.compareExactly(slots, other.slots) == 0;
  }

  long footprint() {
    return 56 + Footprint.of(slots);
  }
}
