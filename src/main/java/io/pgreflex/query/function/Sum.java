package io.pgreflex.query.function;

import io.pgreflex.query.expression.Arithmetic;
import io.pgreflex.query.expression.Bag;
import io.pgreflex.query.expression.Expression;
import io.pgreflex.query.expression.Span;
import io.pgreflex.query.operator.Accumulator;
import io.pgreflex.query.state.Memory;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * sum and avg. Everything is added exactly, floats too, so that taking a value out leaves no trace
 * and the order of adding does not matter.
 */
final class Sum implements Accumulator {
  private final boolean average;
  private final Memory memory;
  private long count;
  private long floats;
  private BigDecimal total = BigDecimal.ZERO;
  // The scale of each decimal. The result has the greatest, as in PostgreSQL.
  private final Bag scales;
  // NaN, infinities and durations, which are rare.
  private @Nullable Bag others;

  Sum(boolean average, Memory memory) {
    this.average = average;
    this.memory = memory;
    scales = new Bag(memory);
  }

  /** Accumulators must not fail, so their arguments pass here first. */
  static Expression checked(Expression argument) {
    return slots -> {
      Object value = argument.eval(slots);
      return value == null || value instanceof Span
          ? value
          : Args.as(Number.class, "a number", value);
    };
  }

  @Override
  public void add(Object value, int sign) {
    count += sign;
    if (value instanceof Number number && Arithmetic.isFinite(number)) {
      BigDecimal exact = Arithmetic.decimal(number);
      total = sign > 0 ? total.add(exact) : total.subtract(exact);
      if (number instanceof Double) {
        floats += sign;
      } else if (number instanceof BigDecimal) {
        scales.add((long) Math.max(0, exact.scale()), sign);
      }
    } else {
      others = others == null ? new Bag(memory) : others;
      others.add(value, sign);
    }
  }

  @Override
  public @Nullable Object result() {
    if (count == 0) {
      return average ? null : (Object) 0L;
    }
    Object sum = others == null || others.first() == null ? ofNumbers() : ofOthers(others);
    return average ? Arithmetic.divide(sum, count) : sum;
  }

  private Object ofNumbers() {
    if (floats > 0) {
      return total.doubleValue();
    } else if (scales.last() instanceof Long scale) {
      return total.setScale(scale.intValue(), RoundingMode.UNNECESSARY);
    }
    return average ? total.setScale(0, RoundingMode.UNNECESSARY) : (Object) total.longValueExact();
  }

  private static Object ofOthers(Bag values) {
    List<Object> terms = new ArrayList<>();
    values.forEach((value, times) -> terms.add(Arithmetic.multiply(value, times)));
    return terms.stream().reduce(Arithmetic::add).orElseThrow();
  }
}
