package io.pgreflex.query.operator;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A value that depends on a row's past, or on the time. */
public interface HistoryFunction {
  /**
   * Must give the same verdict again for its own memo while the row is unchanged and nothing is
   * due, since that is how it is restored.
   *
   * @param memo from the last verdict on this row; empty at first
   * @param now in microseconds since 1970
   */
  Verdict judge(@Nullable Object[] slots, List<@Nullable String> memo, long now, boolean changed);

  /**
   * @param memo what to save for the next verdict
   * @param due when to judge the row again even if it has not changed; later than now
   */
  record Verdict(@Nullable Object value, List<@Nullable String> memo, long due) {}
}
