package io.pgreflex.query.function;

import io.pgreflex.query.expression.Bag;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.Keyed;
import io.pgreflex.query.expression.Order;
import io.pgreflex.query.expression.SortKeys;
import io.pgreflex.query.expression.Types;
import io.pgreflex.query.operator.Accumulator;
import io.pgreflex.query.state.Memory;
import io.pgreflex.value.Type;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The aggregate functions. */
public final class Aggregates {
  public static final Set<String> NAMES = Set.of("count", "sum", "avg", "min", "max", "collect");

  private final Memory memory;

  /** An aggregate as one query calls it. */
  public record Call(Type type, Expression argument, Supplier<Accumulator> accumulator) {}

  public Aggregates(Memory memory) {
    this.memory = memory;
  }

  /** Any but collect. */
  public Call call(String name, boolean distinct, Type type, Expression argument) {
    Call call =
        switch (name) {
          case "count" -> new Call(Types.INTEGER, argument, Count::new);
          case "sum" ->
              new Call(Types.widened(type), Sum.checked(argument), () -> new Sum(false, memory));
          case "avg" ->
              new Call(
                  type.kind() == Type.Kind.INTEGER ? Types.NUMERIC : Types.widened(type),
                  Sum.checked(argument),
                  () -> new Sum(true, memory));
          default ->
              new Call(type, argument, () -> new Extreme(name.equals("max"), new Bag(memory)));
        };
    return distinct
        ? new Call(call.type, call.argument, () -> new Distinct(call.accumulator.get(), memory))
        : call;
  }

  /** The list is sorted by the keys, and then by value. */
  public Call collect(boolean distinct, Type type, Expression argument, SortKeys keys) {
    List<Integer> from = keys.slots();
    Expression entry =
        slots -> {
          Object value = argument.eval(slots);
          if (value == null) {
            return null;
          }
          @Nullable Object[] keysAndValue = new Object[from.size() + 1];
          Arrays.setAll(keysAndValue, i -> i < from.size() ? slots[from.get(i)] : value);
          return keysAndValue;
        };
    Comparator<Object> order =
        Comparator.comparing((Object each) -> (Object[]) each, keys.movedTo(0))
            .thenComparing(Aggregates::valueOf, Order::compareExactly);
    return new Call(Types.listOf(type), entry, () -> new Collect(distinct, new Bag(order, memory)));
  }

  private static Object valueOf(Object entry) {
    Object[] keysAndValue = (Object[]) entry;
    return keysAndValue[keysAndValue.length - 1];
  }

  private static final class Count implements Accumulator {
    private long count;

    @Override
    public void add(Object value, int sign) {
      count += sign;
    }

    @Override
    public Object result() {
      return count;
    }
  }

  private record Extreme(boolean greatest, Bag values) implements Accumulator {
    @Override
    public void add(Object value, int sign) {
      values.add(value, sign);
    }

    @Override
    public @Nullable Object result() {
      return Keyed.valueOf(greatest ? values.last() : values.first());
    }
  }

  private record Collect(boolean distinct, Bag entries) implements Accumulator {
    @Override
    public void add(Object entry, int sign) {
      entries.add(entry, sign);
    }

    @Override
    public Object result() {
      List<@Nullable Object> items = new ArrayList<>();
      Set<Object> seen = new TreeSet<>(Order::compare);
      entries.forEach(
          (entry, times) -> {
            Object value = valueOf(entry);
            long copies = distinct ? (seen.add(value) ? 1 : 0) : times;
            items.addAll(Collections.nCopies(Math.toIntExact(copies), Keyed.valueOf(value)));
          });
      return items;
    }
  }
}
