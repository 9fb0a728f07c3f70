package io.pgreflex.web.console;

import java.util.Locale;

/** The colour of a state or a figure, from the least urgent on. Each name is a class in the CSS. */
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
