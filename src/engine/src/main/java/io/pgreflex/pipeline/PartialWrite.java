package io.pgreflex.pipeline;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;

/**
 * An outage in the middle of a {@link Sink#write}, for a sink whose effects cannot be undone. The
 * events that it had finished are not delivered again, however long the outage lasts.
 */
public final class PartialWrite extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final transient Position reached;
  private final Fault outage;

  /** All that was written before {@code firstUndone} must be durable at the target. */
  public PartialWrite(Event firstUndone, Fault outage) {
    super(outage.getMessage(), outage, false, false);
    this.reached = firstUndone.position();
    this.outage = outage;
  }

  public Position reached() {
    return reached;
  }

  public Fault outage() {
    return outage;
  }
}
