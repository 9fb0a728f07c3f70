package io.pgreflex.web.console;

import io.pgreflex.event.Event;
import java.util.Locale;

/** A line in the list of an entry's recent events. */
record RecentEvent(
    String id, String time, String operation, Severity severity, String table, RowDiff diff) {
  static RecentEvent of(Event event) {
    Severity severity =
        switch (event.operation()) {
          case INSERT -> Severity.GOOD;
          case UPDATE -> Severity.BUSY;
          case DELETE, TRUNCATE -> Severity.BAD;
        };
    String time = FigureText.clock(event.commit().time());
    String operation =
        event.relation().isMessage()
            ? "message"
            : event.operation().name().toLowerCase(Locale.ROOT);
    String table = event.relation().label() + (event.isBackfill() ? " (backfill)" : "");
    return new RecentEvent(event.id(), time, operation, severity, table, RowDiff.of(event));
  }
}
