package io.pgreflex.query.operator;

import io.netty.buffer.ByteBuf;
import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.expression.ValueCodec;
import io.pgreflex.query.state.QueryClock;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateCodec;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What a {@link HistoryOperator} knows of one row. */
final class HistoryEntry {
  private static final int FIXED_BYTES = 48;

  @Nullable OperatorRow current;
  // The fields below are as of the last flush.
  @Nullable OperatorRow evaluated;
  @Nullable Object value;
  @Nullable String error;
  long due = QueryClock.NEVER;

  static StateCodec<HistoryEntry> codec(ValueCodec values) {
    return StateCodec.of(
        HistoryEntry::heapBytes,
        (entry, out) -> entry.write(values, out),
        (id, in) -> read(id, values, in));
  }

  private long heapBytes() {
    return FIXED_BYTES
        + HeapSize.of(value)
        + HeapSize.of(error)
        + (current == null ? 0 : current.footprint())
        + (evaluated == null || isEvaluated() ? 0 : evaluated.footprint());
  }

  @SuppressWarnings("ReferenceEquality") // Between transactions the two are one instance.
  private boolean isEvaluated() {
    return evaluated == current;
  }

  private void write(ValueCodec values, ByteBuf out) {
    values.write(current == null ? null : current.slots(), out.writeLong(due));
    out.writeBoolean(isEvaluated());
    if (!isEvaluated()) {
      values.write(evaluated == null ? null : evaluated.slots(), out);
    }
    values.write(value, out);
    values.write(error, out);
  }

  private static HistoryEntry read(RowId id, ValueCodec values, ByteBuf in) {
    Supplier<@Nullable OperatorRow> row =
        () -> values.read(in) instanceof Object[] slots ? new OperatorRow(id, slots) : null;
    HistoryEntry entry = new HistoryEntry();
    entry.due = in.readLong();
    entry.current = row.get();
    entry.evaluated = in.readBoolean() ? entry.current : row.get();
    entry.value = values.read(in);
    entry.error = (String) values.read(in);
    return entry;
  }
}
