package io.pgreflex.query.function;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.CypherDuration;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.expression.KeyedValue;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.operator.Accumulator;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ObjLongConsumer;
import org.jspecify.annotations.Nullable;

/**
 * sum and avg. All values are added exactly, floats too, so that removing a value leaves no
 * rounding error and the order of adding does not matter.
 */
final class SumAccumulator implements Accumulator.Partial {
  // Stand-ins for the scale of numbers that are not decimals. The widest kind is the greatest.
  private static final int INTEGER = -1;
  private static final int FLOAT = Integer.MAX_VALUE;
  private static final int LONG_DIGITS = 18;
  private static final long MAX_UNITS = Long.MAX_VALUE / 2;

  private final boolean average;
  private final ValueStorage storage;
  // A column's values mostly have one scale. Those are summed in a long, without allocation.
  private int usualScale = FLOAT;
  private long usualCount;
  private long units;
  private @Nullable Rest rest;

  /** The values that do not fit in {@link #units}. */
  private final class Rest {
    long count;
    BigDecimal total = BigDecimal.ZERO;
    final SortedMultiset scales = new SortedMultiset(storage);
    // NaN, infinities and durations.
    final SortedMultiset others = new SortedMultiset(storage);
  }

  SumAccumulator(boolean average, ValueStorage storage) {
    this.average = average;
    this.storage = storage;
  }

  /** Wraps an argument so that its type is checked on evaluation, as accumulators must not fail. */
  static Expression checked(Expression argument) {
    return slots -> {
      Object value = argument.eval(slots);
      Object term = KeyedValue.valueOf(value);
      if (value != null && !(term instanceof CypherDuration || term instanceof Number)) {
        throw RowError.expected("a number", term);
      }
      return value;
    };
  }

  @Override
  public void add(Object argument, int sign) {
    Object value = requireNonNull(KeyedValue.valueOf(argument));
    if (!(value instanceof Number number) || !Arithmetic.isFinite(number)) {
      countOther(value, sign);
      return;
    }
    BigDecimal exact = Arithmetic.decimal(number);
    int scale =
        number instanceof Long
            ? INTEGER
            : number instanceof Double ? FLOAT : Math.max(0, exact.scale());
    count(scale, sign);
    addToTotal(exact, sign);
  }

  @Override
  public void addAll(Partial partial, int sign) {
    SumAccumulator other = (SumAccumulator) partial;
    other.forEachScale((scale, times) -> count((int) (long) scale, sign * times));
    if (other.rest != null) {
      other.rest.others.forEach((value, times) -> countOther(value, sign * times));
    }
    addToTotal(other.total(), sign);
  }

  /** The total, and then how many terms have each scale, or are each of NaN and the infinities. */
  @Override
  public String text() {
    StringBuilder text = new StringBuilder(total().toString());
    ObjLongConsumer<Object> append =
        (kind, times) -> text.append(' ').append(kind).append('=').append(times);
    forEachScale(append);
    if (rest != null) {
      rest.others.forEach(append);
    }
    return text.toString();
  }

  @Override
  public void parse(String text) {
    String[] parts = text.split("[ =]", -1);
    for (int i = 1; i < parts.length; i += 2) {
      double kind = Double.parseDouble(parts[i]);
      long times = Long.parseLong(parts[i + 1]);
      if (Double.isFinite(kind)) {
        count((int) kind, times);
      } else {
        countOther(kind, times);
      }
    }
    addToTotal(new BigDecimal(parts[0]), 1);
  }

  @Override
  public long heapBytes() {
    return 48
        + (rest == null
            ? 0
            : 32 + HeapSize.of(rest.total) + rest.scales.heapBytes() + rest.others.heapBytes());
  }

  @Override
  public void write(ByteBuf out) {
    out.writeInt(usualScale).writeLong(usualCount).writeLong(units).writeBoolean(rest != null);
    if (rest != null) {
      storage.codec().write(rest.total, out.writeLong(rest.count));
      rest.scales.write(out);
      rest.others.write(out);
    }
  }

  @Override
  public void read(ByteBuf in) {
    usualScale = in.readInt();
    usualCount = in.readLong();
    units = in.readLong();
    if (in.readBoolean()) {
      rest().count = in.readLong();
      rest().total = (BigDecimal) requireNonNull(storage.codec().read(in));
      rest().scales.read(in);
      rest().others.read(in);
    }
  }

  @Override
  public @Nullable Object result() {
    long count = usualCount + (rest == null ? 0 : rest.count);
    if (count == 0) {
      return average ? null : (Object) 0L;
    }
    int least = rest == null ? 0 : Infinities.sign(rest.others.first());
    int greatest = rest == null ? 0 : Infinities.sign(rest.others.last());
    if (least != 0 || greatest != 0) {
      return Infinities.of(ExpressionTypes.INTERVAL, least + greatest);
    }
    Object sum = rest == null || rest.others.first() == null ? ofNumbers() : ofOthers(rest.others);
    return average ? Arithmetic.divide(sum, count) : sum;
  }

  // The result has the greatest scale among its terms, as in PostgreSQL.
  private Object ofNumbers() {
    BigDecimal total = total();
    int scale = usualCount == 0 ? INTEGER : usualScale;
    if (rest != null) {

      scale = rest.scales.last() instanceof Long other ? Math.max(scale, other.intValue()) : scale;
    }
    if (scale == FLOAT) {
      return total.doubleValue();
    }
    total = total.setScale(Math.max(0, scale), RoundingMode.UNNECESSARY);
    return (scale == INTEGER && !average) ? (Object) total.longValueExact() : total;
  }

  private static Object ofOthers(SortedMultiset values) {
    List<Object> terms = new ArrayList<>();
    values.forEach((value, times) -> terms.add(Arithmetic.multiply(value, times)));
    return terms.stream().reduce(Arithmetic::add).orElseThrow();
  }

  private void count(int scale, long times) {
    if (usualScale == FLOAT) {
      usualScale = scale;
    }
    if (scale == usualScale && scale != FLOAT) {
      usualCount += times;
    } else {
      rest().count += times;
      rest().scales.add((long) scale, times);
    }
  }

  private void countOther(Object value, long times) {
    rest().count += times;
    rest().others.add(value, times);
  }

  private void forEachScale(ObjLongConsumer<Object> action) {
    if (usualCount != 0) {
      action.accept((long) usualScale, usualCount);
    }
    if (rest != null) {
      rest.scales.forEach(action);
    }
  }

  private void addToTotal(BigDecimal term, int sign) {
    boolean fits =
        term.scale() == Math.max(0, usualScale)
            && term.precision() <= LONG_DIGITS
            && Math.abs(units) < MAX_UNITS;
    if (fits) {
      units += sign * term.scaleByPowerOfTen(term.scale()).longValue();
    } else if (term.signum() != 0) {
      rest().total = rest().total.add(sign > 0 ? term : term.negate());
    }
  }

  private BigDecimal total() {
    BigDecimal usual =
        units == 0 ? BigDecimal.ZERO : BigDecimal.valueOf(units, Math.max(0, usualScale));
    return rest == null ? usual : usual.add(rest.total);
  }

  private Rest rest() {
    if (rest == null) {
      rest = new Rest();
    }
    return rest;
  }
}
