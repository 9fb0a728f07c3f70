package io.pgreflex.query.operator;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value that depends on a row's past, or on the time. */
public interface HistoryFunction {
  /**
   * Must return the same evaluation when given its own state again, if the row is unchanged and
   * nothing is due. Restoring a query relies on that.
   *
   * @param state from the last evaluation of this row; empty at first
   * @param now in microseconds since 1970
   */
  Evaluation evaluate(
      @Nullable Object[] slots, List<@Nullable String> state, long now, boolean changed);

  /**
   * @param state is saved for the next evaluation
   * @param due when to evaluate the row again even if it has not changed; later than now
   */
  record Evaluation(@Nullable Object value, List<@Nullable String> state, long due) {}
}
