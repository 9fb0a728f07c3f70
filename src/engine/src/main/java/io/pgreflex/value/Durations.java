package io.pgreflex.value;

import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the durations of a config. */
public final class Durations {
  private Durations() {}

  /** Takes 500ms, 1m30s, 2d, a number of seconds, or ISO 8601. It is null for any other text. */
  public static @Nullable Duration parse(String text) {
    String given = text.strip().toUpperCase(Locale.ROOT);
    try {
      if (given.matches("[-+]?\\d+MS")) {
        return Duration.ofMillis(Long.parseLong(given.replace("MS", "")));
      }
      String iso =
          given.matches("[-+]?\\d+")
              ? "PT" + given + "S"
              : given.contains("P") ? given : given.endsWith("D") ? "P" + given : "PT" + given;
      return Duration.parse(iso);
    } catch (DateTimeParseException | NumberFormatException e) {
      return null;
    }
  }
}
