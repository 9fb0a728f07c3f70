package io.pgreflex.fault;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Thrown while a settings record is checked, so that the mistake is reported at its key's line. */
public final class BadSetting extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient List<String> path;

  /** The path is the keys, or list indexes, that lead from the record to the wrong value. */
  public BadSetting(String message, String... path) {
    super(message);
    this.path = List.of(path);
  }

  /** Checks a number that may be left out. */
  public static void requireBetween(@Nullable Integer value, int min, int max, String key) {
    if (value != null && (value < min || value > max)) {
      String range = max == Integer.MAX_VALUE ? "at least " + min : "from " + min + " to " + max;
      throw new BadSetting(key + " must be " + range + ", not " + value + ".", key);
    }
  }

  public List<String> path() {
    return path;
  }
}
