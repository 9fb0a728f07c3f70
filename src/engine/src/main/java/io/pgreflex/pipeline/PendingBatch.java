package io.pgreflex.pipeline;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Events that a {@link SharedSource} has submitted, and how many of them are done. */
public final class PendingBatch {
  private final List<Event> events;
  private final boolean waitsOutFailures;
  private final CompletableFuture<Optional<Fault>> end = new CompletableFuture<>();
  private volatile boolean withdrawn;
  private volatile int done;

  /** Unless failures are waited out, one ends the batch so that the sender tries again. */
  public PendingBatch(List<Event> events, boolean waitsOutFailures) {
    this.events = events;
    this.waitsOutFailures = waitsOutFailures;
    advance(0);
  }

  /** How many of the first events every reaction has handled or durably parked. */
  public int done() {
    return done;
  }

  /**
   * Completes once no reaction works on it any more: empty if all is done, or else with the reason.
   * That is of kind DATA if an event has failed and cannot be parked.
   */
  public CompletableFuture<Optional<Fault>> end() {
    return end;
  }

  /** Asks for the batch to end as soon as the calls that are under way have. */
  public void withdraw() {
    withdrawn = true;
  }

  public List<Event> rest() {
    return events.subList(done, events.size());
  }

  public void advance(int count) {
    int next = done + count;
    done = next;
    if (next == events.size()) {
      end.complete(Optional.empty());
    }
  }

  /** Ends the batch, unless its failures are waited out. */
  public void failed(Fault fault) {
    if (!waitsOutFailures) {
      abandon(fault);
    }
  }

  public void abandon(Fault why) {
    end.complete(Optional.of(why));
  }

  /** Applies a withdrawal between two calls of the reactions. Returns whether the batch is over. */
  public boolean endIfWithdrawn() {
    if (withdrawn) {
      abandon(Fault.outage("It was withdrawn."));
    }
    return end.isDone();
  }
}
