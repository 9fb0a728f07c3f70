package io.pgreflex.web.console;

import java.util.Locale;

/** How something should strike the eye, from the calmest on. Its name is a class in the CSS. */
enum Severity {
  IDLE,
  GOOD,
  BUSY,
  WARN,
  BAD;

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
