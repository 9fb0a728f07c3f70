package io.pgreflex.query.function;

import static java.util.Objects.requireNonNull;

import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.CypherDuration;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.ExpressionTypes;
import io.pgreflex.query.expression.KeyedValue;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.operator.Accumulator;
import io.pgreflex.query.state.QueryMemory;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * sum and avg. All values are added exactly, floats too, so that removing a value leaves no
 * rounding error and the order of adding does not matter.
 */
final class SumAccumulator implements Accumulator {
  // Stand-ins for the scale of numbers that are not decimals. The widest kind is the greatest.
  private static final int INTEGER = -1;
  private static final int FLOAT = Integer.MAX_VALUE;
  private static final int LONG_DIGITS = 18;
  private static final long MAX_UNITS = Long.MAX_VALUE / 2;

  private final boolean average;
  private final QueryMemory memory;
  // A column's values mostly have one scale. Those are summed in a long, without allocation.
  private int usualScale = FLOAT;
  private long usualCount;
  private long units;
  private @Nullable Rest rest;

  /** The values that do not fit in {@link #units}. */
  private final class Rest {
    long count;
    BigDecimal total = BigDecimal.ZERO;
    final SortedMultiset scales = new SortedMultiset(memory);
    // NaN, infinities and durations.
    final SortedMultiset others = new SortedMultiset(memory);
  }

  SumAccumulator(boolean average, QueryMemory memory) {
    this.average = average;
    this.memory = memory;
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
      rest().count += sign;
      rest().others.add(value, sign);
      return;
    }
    BigDecimal exact = Arithmetic.decimal(number);
    int scale =
        number instanceof Long
            ? INTEGER
            : number instanceof Double ? FLOAT : Math.max(0, exact.scale());
    if (usualScale == FLOAT) {
      usualScale = scale;
    }
    boolean usual = scale == usualScale && scale != FLOAT;
    if (usual) {
      usualCount += sign;
    } else {
      rest().count += sign;
      rest().scales.add((long) scale, sign);
    }
    boolean small = usual && exact.scale() >= 0 && exact.precision() <= LONG_DIGITS;
    if (small && Math.abs(units) < MAX_UNITS) {
      units += sign * exact.scaleByPowerOfTen(exact.scale()).longValue();
    } else {
      rest().total = rest().total.add(sign > 0 ? exact : exact.negate());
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
    BigDecimal total =
        units == 0 ? BigDecimal.ZERO : BigDecimal.valueOf(units, Math.max(0, usualScale));
    int scale = usualCount == 0 ? INTEGER : usualScale;
    if (rest != null) {
      total = total.add(rest.total);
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

  private Rest rest() {
    if (rest == null) {
      rest = new Rest();
    }
    return rest;
  }
}
