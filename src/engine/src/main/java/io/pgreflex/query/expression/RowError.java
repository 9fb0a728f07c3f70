package io.pgreflex.query.expression;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import java.time.DateTimeException;
import org.jspecify.annotations.Nullable;

/** An expression cannot be evaluated for one row. The query continues without that row. */
public final class RowError extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public RowError(String reason) {
    super(reason, null, false, false);
  }

  public static RowError expected(String what, @Nullable Object found) {
    return new RowError("expected " + what + " but found " + ExpressionTypes.describe(found));
  }

  /** Converts an exception that a bad value has caused, and rethrows any other. */
  public static RowError of(RuntimeException e) {
    if (e instanceof RowError error) {
      return error;
    } else if (e instanceof Fault fault && fault.kind() == Fault.Kind.DATA) {
      return new RowError(fault.problem());
    } else if (e instanceof ArithmeticException) {
      // The JVM may omit this exception's message once the code is JIT-compiled.
      return new RowError("a number is out of range");
    } else if (e instanceof DateTimeException || e instanceof IllegalArgumentException) {
      return new RowError(requireNonNullElse(e.getMessage(), "a value is not valid"));
    }
    throw e;
  }

  public String reason() {
    return requireNonNull(getMessage());
  }
}
