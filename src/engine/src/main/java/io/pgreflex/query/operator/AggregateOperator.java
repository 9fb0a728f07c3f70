package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.RowIdHasher;
import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.state.IdMap;
import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.query.state.RowId;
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
  private static final int GROUP_BYTES = 96;
  private static final int ACCUMULATOR_BYTES = 52;
  private static final RowId ONLY_GROUP = new RowId(2, 2);

  private final Grouping grouping;

  private final QueryMemory memory;
  private final IdMap<Group> groups;
  private final IdMap<Group> touched;

  /**
   * @param identity the values that identify a group
   * @param keys the same values in the form that is emitted, such as a column's own text
   * @param arguments one for each accumulator, which is never given a null
   * @param resultFailures receives a group whose aggregates fail, as a row of just its keys
   */
  public record Grouping(
      List<Expression> identity,
      List<Expression> keys,
      List<Expression> arguments,
      List<Supplier<Accumulator>> accumulators,
      RowIdHasher hasher,
      RowFailures failures,
      RowFailures resultFailures) {}

  private static final class Group {
    final RowId id;
    // The keys of each member. Equal ones may be written differently, and the least is shown.
    final SortedMultiset spellings;
    final Accumulator[] accumulators;

    Group(RowId id, List<Supplier<Accumulator>> suppliers, QueryMemory memory) {
      this.id = id;
      spellings = new SortedMultiset(memory);
      accumulators = new Accumulator[suppliers.size()];
      Arrays.setAll(accumulators, i -> suppliers.get(i).get());
    }
  }

  public AggregateOperator(Operator input, Grouping grouping, QueryMemory memory) {
    this.grouping = grouping;

    this.memory = memory;
    groups = new IdMap<>(memory, group -> group.id.low());
    touched = new IdMap<>(memory, group -> group.id.low());
    input.sendTo(this::accept);
    if (grouping.keys().isEmpty()) {
      touch(ONLY_GROUP).spellings.add(new Object[0], 1);
    }
  }

  @Override
  public void flush() {
    touched.drain().forEach(group -> send(group, 1, next()));
  }

  @Override
  public void replay(RowReceiver receiver) {
    groups.forEach(group -> send(group, 1, receiver));
  }

  private void accept(OperatorRow row, int sign) {
    RowId id;
    @Nullable Object[] keys;
    @Nullable Object[] arguments;
    try {
      id = grouping.keys().isEmpty() ? ONLY_GROUP : groupOf(row);
      keys = Expression.evalAll(grouping.keys(), row.slots());
      arguments = Expression.evalAll(grouping.arguments(), row.slots());
    } catch (RuntimeException e) {
      grouping.failures().report(row, sign, RowError.of(e));
      return;
    }
    Group group = touch(id);
    group.spellings.add(keys, sign);
    for (int i = 0; i < arguments.length; i++) {
      Object argument = arguments[i];
      if (argument != null) {
        group.accumulators[i].add(argument, sign);
      }
    }
    if (group.spellings.first() == null) {
      touched.remove(id);
      groups.remove(id);
      memory.add(-groupBytes());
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
    Group group = groups.get(id);
    if (group == null) {
      group = new Group(id, grouping.accumulators(), memory);
      groups.put(id, group);
      memory.add(groupBytes());
    }
    if (touched.put(id, group) == null) {
      send(group, -1, next());
    }
    return group;
  }

  private void send(Group group, int sign, RowReceiver receiver) {
    if (group.spellings.first() instanceof Object[] keys) {
      OperatorRow row =
          new OperatorRow(group.id, Arrays.copyOf(keys, keys.length + group.accumulators.length));
      try {
        for (int i = 0; i < group.accumulators.length; i++) {
          row.slots()[keys.length + i] = group.accumulators[i].result();
        }
      } catch (RuntimeException e) {
        grouping.resultFailures().report(row, sign, RowError.of(e));
        return;
      }
      receiver.accept(row, sign);
    }
  }

  private long groupBytes() {
    return GROUP_BYTES + (long) ACCUMULATOR_BYTES * grouping.accumulators().size();
  }
}
