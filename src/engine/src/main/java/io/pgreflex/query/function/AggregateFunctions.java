package io.pgreflex.query.function;

import static io.pgreflex.query.expression.ExpressionTypes.widened;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.KeyedValue;
import io.pgreflex.query.expression.SortKeys;
import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.expression.ValueOrder;
import io.pgreflex.query.operator.Accumulator;
import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.value.ColumnType;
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
public record AggregateFunctions(QueryMemory memory) {
  public static final Set<String> NAMES = Set.of("count", "sum", "avg", "min", "max", "collect");

  /** One use of an aggregate function in a query. */
  public record Call(ColumnType type, Expression argument, Supplier<Accumulator> accumulator) {}

  /** Creates the call of any aggregate function except collect. */
  public Call call(String name, boolean distinct, ColumnType type, Expression argument) {
    Supplier<Accumulator> plain =
        switch (name) {
          case "count" -> Count::new;
          case "sum", "avg" -> () -> new SumAccumulator(name.equals("avg"), memory);
          default -> () -> new Extreme(name.equals("max"), new SortedMultiset(memory));
        };
    ColumnType result =
        switch (name) {
          case "count" -> ExpressionTypes.INTEGER;
          case "sum" -> widened(type);
          case "avg" ->
              type.kind() == ColumnType.Kind.INTEGER ? ExpressionTypes.NUMERIC : widened(type);
          default -> type;
        };
    return new Call(
        result,
        name.equals("sum") || name.equals("avg") ? SumAccumulator.checked(argument) : argument,
        distinct ? () -> new DistinctAccumulator(plain.get(), memory) : plain);
  }

  /** The list is sorted by the keys, and then by value. */
  public Call collect(boolean distinct, ColumnType type, Expression argument, SortKeys keys) {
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
            .thenComparing(AggregateFunctions::valueOf, ValueOrder::compareExactly);
    Supplier<Accumulator> collect = () -> new Collect(distinct, new SortedMultiset(order, memory));
    return new Call(ExpressionTypes.listOf(type), entry, collect);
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

  private record Extreme(boolean greatest, SortedMultiset values) implements Accumulator {
    @Override
    public void add(Object value, int sign) {
      values.add(value, sign);
    }

    @Override
    public @Nullable Object result() {
      return KeyedValue.valueOf(greatest ? values.last() : values.first());
    }
  }

  private record Collect(boolean distinct, SortedMultiset entries) implements Accumulator {
    @Override
    public void add(Object entry, int sign) {
      entries.add(entry, sign);
    }

    @Override
    public Object result() {
      List<@Nullable Object> items = new ArrayList<>();
      Set<Object> seen = new TreeSet<>(ValueOrder::compare);
      entries.forEach(
          (entry, times) -> {
            Object value = valueOf(entry);
            long copies = distinct ? (seen.add(value) ? 1 : 0) : times;
            items.addAll(Collections.nCopies(Math.toIntExact(copies), KeyedValue.valueOf(value)));
          });
      return items;
    }
  }
}
