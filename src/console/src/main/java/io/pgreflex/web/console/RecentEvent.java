package io.pgreflex.web.console;

import io.pgreflex.event.Event;
import java.util.Locale;

/** A recent event. */
record RecentEvent(
    String id, String time, String operation, Severity tone, String table, RowDiff diff) {
  static RecentEvent of(Event event) {
    Severity tone =
        switch (event.operation()) {
          case INSERT -> Severity.GOOD;
          case UPDATE -> Severity.BUSY;
          case DELETE, TRUNCATE -> Severity.BAD;
        };
    return new RecentEvent(
        event.id(),
        FigureText.clock(event.commit().time()),
        event.relation().isMessage()
            ? "message"
            : event.operation().name().toLowerCase(Locale.ROOT),
        tone,
        event.relation().label(),
        RowDiff.of(event));
  }
}
