package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;

/** An event has spent its retries, and there is no database to park it in. */
final class NowhereToPark extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Event event;

  NowhereToPark(Event event, String reason) {
    super(reason, null, false, false);
    this.event = event;
  }

  Event event() {
    return event;
  }

  Fault fault() {
    return Fault.data(
        "Event %s of %s has failed: %s"
            .formatted(event.id(), event.relation().label(), getMessage()),
        "It cannot be parked, as the config has no state.");
  }
}
