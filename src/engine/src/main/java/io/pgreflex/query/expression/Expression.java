package io.pgreflex.query.expression;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Computes a value from the slots of a row. It must be pure, since a row is removed from a result
 * by computing it again.
 */
public interface Expression {
  /** Any exception that this throws for a bad value must be known to {@link RowError#of}. */
  @Nullable Object eval(@Nullable Object[] slots);

  default boolean holds(@Nullable Object[] slots) {
    Boolean truth = ExpressionTypes.truth(eval(slots));
    return truth != null && truth;
  }

  static @Nullable Object[] evalAll(List<Expression> expressions, @Nullable Object[] slots) {
    @Nullable Object[] values = new Object[expressions.size()];
    for (int i = 0; i < values.length; i++) {
      values[i] = expressions.get(i).eval(slots);
    }
    return values;
  }

  /** An expression whose value is known while planning. */
  record Constant(@Nullable Object value) implements Expression {
    @Override
    public @Nullable Object eval(@Nullable Object[] slots) {
      return value;
    }
  }
}
