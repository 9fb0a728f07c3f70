package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Checksum;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.state.PackedRow;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.RowStore;
import io.pgreflex.query.state.StateCodec;
import io.pgreflex.query.state.StateMap;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Sums a table's rows below a join, whose index then holds a {@link PartialGroup} in place of many
 * rows. With {@link #saveTo}, the groups even take the place of the table's rows in the saved
 * state.
 *
 * <p>A change is passed on at once, as its group's shared row with a {@link Contribution}. A group
 * that changes often in one transaction leaves instead, and comes back whole at its end. So rows do
 * not leave as they entered, and only an aggregate, or an inner join before one, may follow.
 */
public final class PartialAggregate extends Operator {
  /**
   * @param columns how many a packed row of the table has
   * @param shared the indexes of those that are used outside the aggregates
   */
  public record Definition(
      int columns,
      List<Integer> shared,
      List<Expression> arguments,
      List<Supplier<Accumulator>> accumulators,
      RowIdHasher hasher,
      RowFailures failures) {}

  // The second slot of a row. The index changes only when a group begins or ends.
  private record Change(Contribution part, boolean isFirstOrLast) {}

  private static final int PASSED_SINGLY = 2;

  private final ScanOperator input;
  private final Definition definition;
  private final PackedRow.Builder builder = new PackedRow.Builder();
  private final StateMap<PartialGroup> groups;
  private final StateMap<Boolean> unsaved;
  private final StateMap<Boolean> heldBack;
  private @Nullable RowStore saved;
  private long transaction;

  public PartialAggregate(ScanOperator input, Definition definition, ValueStorage values) {
    this.input = input;
    this.definition = definition;
    groups = values.storage().newMap(PartialGroup.codec(values.codec(), definition.accumulators()));
    unsaved = values.storage().newMap(StateCodec.NO_VALUE);
    heldBack = values.storage().newMap(StateCodec.NO_VALUE);
    values.storage().keep(out -> out.writeLong(transaction), in -> transaction = in.readLong());
    input.sendTo(this::accept);
  }

  /** That of one of its rows, which may have been joined to an earlier one. */
  static Contribution contributionOf(OperatorRow row) {
    return ((Change) requireNonNull(row.slots()[row.slots().length - 1])).part;
  }

  public void saveTo(RowStore store) {
    saved = store;
  }

  /** Writes the groups that have changed to the store. */
  public void save() {
    RowStore store = requireNonNull(saved);
    unsaved.forEach(
        (id, any) -> {
          PartialGroup group = groups.get(id);
          if (group == null) {
            store.remove(id);
          } else {
            store.put(group.saved());
          }
        });
    unsaved.clear();
  }

  /** Takes a row of the store that enters or leaves. */
  public void load(byte[] row, int sign) {
    PartialGroup group = PartialGroup.ofSaved(row, definition.accumulators());
    if (sign > 0) {
      groups.put(PackedRow.id(row), group);
    } else {
      groups.remove(PackedRow.id(row));
    }
    send(group, group, true, sign);
  }

  public void truncate() {
    flush();
    groups.forEach((id, group) -> send(group, group, true, -1));
    groups.clear();
    unsaved.clear();
    requireNonNull(saved).clear();
  }

  /** Of all the rows that it has summed. */
  public Checksum checksum() {
    Checksum[] total = {Checksum.EMPTY};
    groups.forEach((id, group) -> total[0] = total[0].plus(group.checksum));
    return total[0];
  }

  /** What a row of the table adds to {@link #checksum}. */
  public Checksum checksumOf(byte[] packed) {
    try {
      var unused = Expression.evalAll(definition.arguments(), new Object[] {packed});
      return input.holds(packed) ? hashOf(packed) : Checksum.EMPTY;
    } catch (RuntimeException leftOut) {
      return Checksum.EMPTY;
    }
  }

  @Override
  public void flush() {
    if (!heldBack.isUnused()) {
      heldBack.forEach(
          (id, any) -> {
            PartialGroup group = groups.get(id);
            if (group != null && group.changes > PASSED_SINGLY) {
              send(group, group, true, 1);
            }
          });
      heldBack.clear();
    }
    transaction++;
  }

  @Override
  public void replay(RowReceiver receiver) {
    groups.forEach((id, group) -> receiver.accept(row(group, group, false), 1));
  }

  @Override
  @Nullable Object indexEntry(OperatorRow row) {
    return row.slots()[1] instanceof Change change && change.isFirstOrLast ? row.slots()[0] : null;
  }

  @Override
  OperatorRow rowOf(Object shared) {
    PartialGroup group = requireNonNull(groups.get(idOf(shared)));
    return row(group, group, false);
  }

  @Override
  RowId idOf(Object shared) {
    return PackedRow.id((byte[]) shared);
  }

  private void accept(OperatorRow row, int sign) {
    Contribution part;
    try {
      part = Contribution.of(Expression.evalAll(definition.arguments(), row.slots()));
    } catch (RuntimeException e) {
      definition.failures().report(row, sign, RowError.of(e));
      return;
    }
    byte[] packed = (byte[]) requireNonNull(row.slots()[0]);
    RowId id = groupOf(packed);
    PartialGroup held = groups.get(id);
    PartialGroup group =
        held != null ? held : new PartialGroup(sharedRow(id, packed), definition.accumulators());
    long changes = group.countChange(transaction);
    if (changes == PASSED_SINGLY + 1) {
      send(group, group, true, -1);
      heldBack.put(id, true);
    }
    if (saved != null && changes == 1) {
      unsaved.put(id, true);
    }
    group.checksum =
        sign > 0 ? group.checksum.plus(hashOf(packed)) : group.checksum.minus(hashOf(packed));
    if (group.rows() <= 0 && !group.checksum.equals(Checksum.EMPTY)) {
      throw new Fault(FailureCode.OUT_OF_DATE, "A row has left that was not in its sums.");
    }
    part.addTo(group.totals, sign);

    if (group.rows() == 0) {
      groups.remove(id);
    } else {
      groups.put(id, group);
    }
    if (changes <= PASSED_SINGLY) {
      send(group, part, held == null || group.rows() == 0, sign);
    }
  }

  private RowId groupOf(byte[] packed) {
    RowIdHasher hasher = definition.hasher().start();
    for (int column : definition.shared()) {
      int start = PackedRow.start(packed, column);
      if (PackedRow.isNull(packed, start)) {
        hasher.add(null);
      } else {
        hasher.addBytes(packed, PackedRow.offset(packed, start), PackedRow.length(packed, start));
      }
    }
    return hasher.id();
  }

  private byte[] sharedRow(RowId id, byte[] packed) {
    for (int column = 0; column < definition.columns(); column++) {
      if (definition.shared().contains(column)) {
        builder.copy(packed, column);
      } else {
        builder.add(null);
      }
    }
    return builder.build(id);
  }

  private void send(PartialGroup group, Contribution part, boolean isFirstOrLast, int sign) {
    next().accept(row(group, part, isFirstOrLast), sign);
  }

  private static OperatorRow row(PartialGroup group, Contribution part, boolean isFirstOrLast) {
    return new OperatorRow(
        PackedRow.id(group.shared), new Object[] {group.shared, new Change(part, isFirstOrLast)});
  }

  private static Checksum hashOf(byte[] packed) {
    return new Checksum(1, PackedRow.id(packed).low());
  }
}
