package io.pgreflex.pipeline;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Events that a {@link SharedSource} has handed in, and how far they have come. */
public final class PendingBatch {
  private final List<Event> events;
  private final boolean patient;
  private final CompletableFuture<Optional<Fault>> end = new CompletableFuture<>();
  private volatile boolean withdrawn;
  private volatile int done;

  /**
   * @param patient whether a failure is waited out, or else ends it so that the sender tries again
   */
  public PendingBatch(List<Event> events, boolean patient) {
    this.events = events;
    this.patient = patient;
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

  /** Asks for it to end as soon as the calls that are under way have. */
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

  /** Takes note of a failure, which ends it unless it is to be waited out. */
  public void failed(Fault fault) {
    if (!patient) {
      abandon(fault);
    }
  }

  public void abandon(Fault why) {
    end.complete(Optional.of(why));
  }

  /** Asked between two calls of the reactions, so it is where a withdrawal takes effect. */
  public boolean endIfWithdrawn() {
    if (withdrawn) {
      abandon(Fault.outage("It was withdrawn."));
    }
    return end.isDone();
  }
}
