package io.pgreflex.query.function;

import static io.pgreflex.query.expression.ExpressionTypes.widened;

import io.netty.buffer.ByteBuf;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.expression.KeyedValue;
import io.pgreflex.query.expression.SortKeys;
import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.expression.ValueOrder;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.operator.Accumulator;
import io.pgreflex.query.state.TransientMemory;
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
public record AggregateFunctions(ValueStorage values) {
  public static final Set<String> NAMES = Set.of("count", "sum", "avg", "min", "max", "collect");

  /** One use of an aggregate function in a query. */
  public record Call(ColumnType type, Expression argument, Supplier<Accumulator> accumulator) {}

  /** Creates the call of any aggregate function except collect. */
  public Call call(String name, boolean distinct, ColumnType type, Expression argument) {
    Supplier<Accumulator> plain =
        switch (name) {
          case "count" -> Count::new;
          case "sum", "avg" -> () -> new SumAccumulator(name.equals("avg"), values);
          default -> () -> new Extreme(name.equals("max"), new SortedMultiset(values));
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
        distinct ? () -> new DistinctAccumulator(plain.get(), new SortedMultiset(values)) : plain);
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
    Supplier<Accumulator> collect = () -> new Collect(distinct, new SortedMultiset(order, values));
    return new Call(ExpressionTypes.listOf(type), entry, collect);
  }

  private static Object valueOf(Object entry) {
    Object[] keysAndValue = (Object[]) entry;
    return keysAndValue[keysAndValue.length - 1];
  }

  private static final class Count implements Accumulator.Partial {
    private long count;

    @Override
    public void add(Object value, int sign) {
      count += sign;
    }

    @Override
    public void addAll(Partial other, int sign) {
      count += sign * ((Count) other).count;
    }

    @Override
    public Object result() {
      return count;
    }

    @Override
    public long heapBytes() {
      return 24;
    }

    @Override
    public void write(ByteBuf out) {
      out.writeLong(count);
    }

    @Override
    public void read(ByteBuf in) {
      count = in.readLong();
    }

    @Override
    public String text() {
      return Long.toString(count);
    }

    @Override
    public void parse(String text) {
      count = Long.parseLong(text);
    }
  }

  /** An accumulator whose whole state is its values. */
  private interface Sorted extends Accumulator {
    SortedMultiset values();

    @Override
    default void add(Object value, int sign) {
      values().add(value, sign);
    }

    @Override
    default long heapBytes() {
      return 24 + values().heapBytes();
    }

    @Override
    default void write(ByteBuf out) {
      values().write(out);
    }

    @Override
    default void read(ByteBuf in) {
      values().read(in);
    }
  }

  private record Extreme(boolean greatest, SortedMultiset values) implements Sorted {
    @Override
    public @Nullable Object result() {
      return KeyedValue.valueOf(greatest ? values.last() : values.first());
    }
  }

  private record Collect(boolean distinct, SortedMultiset values) implements Sorted {
    @Override
    public Object result() {
      List<@Nullable Object> items = new ArrayList<>();
      Set<Object> seen = new TreeSet<>(ValueOrder::compare);
      long[] bytes = {0};
      values.forEach(
          (entry, times) -> {
            Object value = valueOf(entry);
            long copies = distinct ? (seen.add(value) ? 1 : 0) : times;
            // The values may be on the disk, and the list is one value in the heap.
            bytes[0] += copies * HeapSize.of(value);
            TransientMemory.require(bytes[0]);
            items.addAll(Collections.nCopies(Math.toIntExact(copies), KeyedValue.valueOf(value)));
          });
      return items;
    }
  }
}
