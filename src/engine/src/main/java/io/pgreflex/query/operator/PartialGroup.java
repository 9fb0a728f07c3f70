package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Checksum;
import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.expression.ValueCodec;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.StateCodec;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The rows of a table that agree in all that a query uses of them outside its aggregates. */
final class PartialGroup implements Contribution {
  private static final int FIXED_BYTES = 72;

  /** A packed row with the values that they share, and NULL for the other columns. */
  final byte[] shared;

  final Accumulators totals;
  Checksum checksum = Checksum.EMPTY;
  // How often it has changed in the last transaction that changed it.
  long changes;
  private long changedIn = -1;

  PartialGroup(byte[] shared, List<Supplier<Accumulator>> accumulators) {
    this.shared = shared;
    totals = new Accumulators(accumulators);
  }

  /** The reverse of {@link #saved}. */
  static PartialGroup ofSaved(byte[] saved, List<Supplier<Accumulator>> accumulators) {
    List<@Nullable String> texts = PackedRow.texts(saved);
    int columns = texts.size() - 2 - accumulators.size();
    var group =
        new PartialGroup(
            PackedRow.of(PackedRow.id(saved), texts.subList(0, columns)), accumulators);
    group.checksum =
        Checksum.parse(requireNonNull(texts.get(columns)), requireNonNull(texts.get(columns + 1)));
    for (int i = 0; i < accumulators.size(); i++) {
      group.totals.partial(i).parse(requireNonNull(texts.get(columns + 2 + i)));
    }
    return group;
  }

  static StateCodec<PartialGroup> codec(
      ValueCodec values, List<Supplier<Accumulator>> accumulators) {
    return StateCodec.of(
        group -> FIXED_BYTES + HeapSize.of(group.shared) + group.totals.heapBytes(),
        (group, out) -> {
          values.write(group.shared, out);
          out.writeLong(group.changes).writeLong(group.changedIn);
          group.totals.write(out.writeLong(group.rows()).writeLong(group.checksum.sum()));
        },
        (id, in) -> {
          var group = new PartialGroup((byte[]) requireNonNull(values.read(in)), accumulators);
          group.changes = in.readLong();
          group.changedIn = in.readLong();
          group.checksum = new Checksum(in.readLong(), in.readLong());
          group.totals.read(in);
          return group;
        });
  }

  /** A stored format: the shared row, followed by the checksum and by each accumulator. */
  byte[] saved() {
    List<@Nullable String> texts = PackedRow.texts(shared);
    Collections.addAll(texts, Long.toString(rows()), Long.toString(checksum.sum()));
    for (int i = 0; i < totals.size(); i++) {
      texts.add(totals.partial(i).text());
    }
    return PackedRow.of(PackedRow.id(shared), texts);
  }

  /** Returns which of its changes in this transaction that is, from 1. */
  long countChange(long transaction) {
    changes = changedIn == transaction ? changes + 1 : 1;
    changedIn = transaction;
    return changes;
  }

  @Override
  public long rows() {
    return checksum.rows();
  }

  @Override
  public void addTo(Accumulators accumulators, int sign) {
    accumulators.addAll(totals, sign);
  }
}
