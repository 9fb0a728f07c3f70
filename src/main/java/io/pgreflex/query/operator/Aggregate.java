package io.pgreflex.query.operator;

import io.pgreflex.query.expression.Bag;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.Fingerprint;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.state.LongMap;
import io.pgreflex.query.state.Memory;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One row for each group: its keys, then its aggregates. Without keys there is always exactly one
 * row. Without aggregates this is DISTINCT.
 */
public final class Aggregate extends Operator {
  private static final int GROUP_BYTES = 144;
  private static final int ACCUMULATOR_BYTES = 72;

  private final Grouping grouping;
  private final Failures failures;
  private final Memory memory;
  private final LongMap<Group> groups;
  private final LongMap<Group> changed;

  /**
   * @param identity the values that make a group
   * @param keys the same as they are passed on, such as a column's own text
   * @param arguments one for each accumulator, which is never given a null
   * @param resultFailures for a group whose aggregates fail. The row holds just its keys
   */
  public record Grouping(
      List<Expression> identity,
      List<Expression> keys,
      List<Expression> arguments,
      List<Supplier<Accumulator>> accumulators,
      Failures resultFailures) {}

  public Aggregate(Operator input, Grouping grouping, Failures failures, Memory memory) {
    this.grouping = grouping;
    this.failures = failures;
    this.memory = memory;
    groups = new LongMap<>(memory);
    changed = new LongMap<>(memory);
    input.sendTo(this::accept);
    if (grouping.keys().isEmpty()) {
      changedGroup(0).spellings.add(new Object[0], 1);
    }
  }

  @Override
  public void flush() {
    for (Group group : changed.drain()) {
      group.send(-1);
      group.compute();
      group.send(1);
      if (group.row == null) {
        drop(group);
      }
    }
  }

  @Override
  public void replay(Receiver receiver) {
    groups.forEach(
        group -> {
          if (group.row != null && group.error == null) {
            receiver.accept(group.row, 1);
          }
        });
  }

  private void accept(Row row, int sign) {
    long id = 0;
    @Nullable Object[] keys;
    @Nullable Object[] arguments;
    try {
      for (Expression part : grouping.identity()) {
        id = Fingerprint.mix(id, Fingerprint.of(part.eval(row.slots())));
      }
      keys = Expression.evalAll(grouping.keys(), row.slots());
      arguments = Expression.evalAll(grouping.arguments(), row.slots());
    } catch (RuntimeException e) {
      failures.report(row, sign, RowError.of(e));
      return;
    }
    Group group = changedGroup(id);
    group.spellings.add(keys, sign);
    for (int i = 0; i < arguments.length; i++) {
      Object argument = arguments[i];
      if (argument != null) {
        group.accumulators[i].add(argument, sign);
      }
    }
    if (sign < 0 && group.row == null && group.spellings.first() == null) {
      changed.remove(id);
      drop(group);
    }
  }

  private Group changedGroup(long id) {
    Group group = changed.get(id);
    if (group == null) {
      group = groups.get(id);
      if (group == null) {
        group = new Group(id);
        groups.put(id, group);
        memory.add(groupBytes());
      }
      changed.put(id, group);
    }
    return group;
  }

  private void drop(Group group) {
    groups.remove(group.id);
    memory.add(-groupBytes());
  }

  private long groupBytes() {
    return GROUP_BYTES + (long) ACCUMULATOR_BYTES * grouping.accumulators().size();
  }

  private final class Group {
    final long id;
    // The keys of each member. Equal ones may be written differently, and the least is shown.
    final Bag spellings = new Bag(memory);
    final Accumulator[] accumulators = new Accumulator[grouping.accumulators().size()];
    // As of the last flush.
    @Nullable Row row;
    @Nullable RowError error;

    Group(long id) {
      this.id = id;
      Arrays.setAll(accumulators, i -> grouping.accumulators().get(i).get());
    }

    void compute() {
      row = null;
      error = null;
      if (spellings.first() instanceof Object[] keys) {
        @Nullable Object[] slots = Arrays.copyOf(keys, keys.length + accumulators.length);
        row = new Row(id, slots);
        try {
          for (int i = 0; i < accumulators.length; i++) {
            slots[keys.length + i] = accumulators[i].result();
          }
        } catch (RuntimeException e) {
          error = RowError.of(e);
        }
      }
    }

    void send(int sign) {
      if (row != null) {
        memory.add(sign * row.footprint());
        if (error == null) {
          next().accept(row, sign);
        } else {
          grouping.resultFailures().report(row, sign, error);
        }
      }
    }
  }
}
