package io.pgreflex.web.console;

import io.pgreflex.event.Event;
import java.util.Locale;

/** A recent event. */
record Happening(String id, String time, String operation, Tone tone, String table, Diff diff) {
  static Happening of(Event event) {
    Tone tone =
        switch (event.operation()) {
          case INSERT -> Tone.GOOD;
          case UPDATE -> Tone.BUSY;
          case DELETE, TRUNCATE -> Tone.BAD;
        };
    return new Happening(
        event.id(),
        Words.clock(event.commit().time()),
        event.relation().isMessage()
            ? "message"
            : event.operation().name().toLowerCase(Locale.ROOT),
        tone,
        event.relation().label(),
        Diff.of(event));
  }
}
