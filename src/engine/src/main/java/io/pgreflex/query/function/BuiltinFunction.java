package io.pgreflex.query.function;

import io.pgreflex.query.expression.Expression;
import io.pgreflex.value.ColumnType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A function or an operator.
 *
 * @param typing gives the result's type from the arguments' types
 * @param strict whether a null argument makes the result null, without a call of the body
 */
public record BuiltinFunction(int minArgs, int maxArgs, Typing typing, boolean strict, Body body) {
  /** A rule for the type of a result. */
  public interface Typing {
    ColumnType apply(List<ColumnType> arguments);
  }

  /** The implementation of a function. */
  public interface Body {
    @Nullable Object apply(CallArguments args);
  }

  public Expression bind(List<Expression> arguments) {
    Expression[] parts = arguments.toArray(Expression[]::new);
    return slots -> {
      @Nullable Object[] values = new Object[parts.length];
      for (int i = 0; i < parts.length; i++) {
        values[i] = parts[i].eval(slots);
        if (strict && values[i] == null) {
          return null;
        }
      }
      return body.apply(new CallArguments(values));
    };
  }
}
