package io.pgreflex.query.operator;

import static java.util.Objects.requireNonNullElseGet;

import io.netty.buffer.ByteBuf;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateCodec;
import io.pgreflex.query.state.StateMap;
import io.pgreflex.query.state.StateStorage;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Emits one row for each group: its keys, then its aggregates. Without keys there is always exactly
 * one row. Without aggregates this is DISTINCT.
 *
 * <p>A group's row is retracted when the group is first touched and emitted again at the end of the
 * transaction, so the row itself is never stored.
 */
public final class AggregateOperator extends Operator {
  private static final int GROUP_BYTES = 32;
  private static final RowId ONLY_GROUP = new RowId(2, 2);

  private final Grouping grouping;

  private final ValueStorage values;
  private final StateMap<Group> groups;
  private final StateMap<Boolean> touched;
  private long transaction = 1;

  /**
   * @param identity the values that identify a group
   * @param keys the same values in the form that is emitted, such as a column's own text
   * @param arguments one for each accumulator, which is never given a null. Null if the input comes
   *     from a {@link PartialAggregate}
   * @param resultFailures receives a group whose aggregates fail, as a row of just its keys
   */
  public record Grouping(
      List<Expression> identity,
      List<Expression> keys,
      @Nullable List<Expression> arguments,
      List<Supplier<Accumulator>> accumulators,
      RowIdHasher hasher,
      RowFailures failures,
      RowFailures resultFailures) {}

  private final class Group {
    // The keys of each member. Equal ones may be written differently, and the least is shown.
    final SortedMultiset spellings = new SortedMultiset(values);
    final Accumulators accumulators = new Accumulators(grouping.accumulators());
    long touchedIn;

    long heapBytes() {
      return GROUP_BYTES + spellings.heapBytes() + accumulators.heapBytes();
    }

    void write(ByteBuf out) {
      spellings.write(out.writeLong(touchedIn));
      accumulators.write(out);
    }

    Group read(ByteBuf in) {
      touchedIn = in.readLong();
      spellings.read(in);
      accumulators.read(in);
      return this;
    }
  }

  public AggregateOperator(Operator input, Grouping grouping, ValueStorage values) {
    this.grouping = grouping;
    this.values = values;
    StateStorage storage = values.storage();
    groups =
        storage.newMap(
            StateCodec.of(Group::heapBytes, Group::write, (id, in) -> new Group().read(in)));
    touched = storage.newMap(StateCodec.NO_VALUE);
    storage.keep(out -> out.writeLong(transaction), in -> transaction = in.readLong());
    input.sendTo(this::accept);
  }

  @Override
  public void start() {
    if (grouping.keys().isEmpty()) {
      Group group = touch(ONLY_GROUP);
      group.spellings.add(new Object[0], 1);
      groups.put(ONLY_GROUP, group);
    }
  }

  @Override
  public void flush() {
    if (!touched.isUnused()) {
      touched.forEach((id, any) -> send(id, groups.get(id), 1, next()));
      touched.clear();
      transaction++;
    }
  }

  @Override
  public void replay(RowReceiver receiver) {
    groups.forEach((id, group) -> send(id, group, 1, receiver));
  }

  private void accept(OperatorRow row, int sign) {
    RowId id;
    @Nullable Object[] keys;
    Contribution part;
    try {
      id = grouping.keys().isEmpty() ? ONLY_GROUP : groupOf(row);
      keys = Expression.evalAll(grouping.keys(), row.slots());
      List<Expression> arguments = grouping.arguments();
      part =
          arguments == null
              ? PartialAggregate.contributionOf(row)
              : Contribution.of(Expression.evalAll(arguments, row.slots()));
    } catch (RuntimeException e) {
      grouping.failures().report(row, sign, RowError.of(e));
      return;
    }
    Group group = touch(id);
    group.spellings.add(keys, sign * part.rows());
    part.addTo(group.accumulators, sign);
    if (group.spellings.isEmpty()) {
      groups.remove(id);
    } else {
      groups.put(id, group);
    }
  }

  private RowId groupOf(OperatorRow row) {
    RowIdHasher hasher = grouping.hasher().start();
    for (int i = 0; i < grouping.identity().size(); i++) {
      hasher.add(grouping.identity().get(i).eval(row.slots()));
    }
    return hasher.id();
  }

  private Group touch(RowId id) {
    Group group = requireNonNullElseGet(groups.get(id), Group::new);
    if (group.touchedIn != transaction) {
      group.touchedIn = transaction;
      touched.put(id, true);
      send(id, group, -1, next());
    }
    return group;
  }

  private void send(RowId id, @Nullable Group group, int sign, RowReceiver receiver) {
    if (group != null && group.spellings.first() instanceof Object[] keys) {
      OperatorRow row =
          new OperatorRow(id, Arrays.copyOf(keys, keys.length + group.accumulators.size()));
      try {
        for (int i = 0; i < group.accumulators.size(); i++) {
          row.slots()[keys.length + i] = group.accumulators.get(i).result();
        }
      } catch (RuntimeException e) {
        grouping.resultFailures().report(row, sign, RowError.of(e));
        return;
      }
      receiver.accept(row, sign);
    }
  }
}
