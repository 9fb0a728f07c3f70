package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.PlannedReaction;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.OptionalLong;

/** Stops a reaction that keeps triggering itself. Only its lane's thread uses it. */
final class LoopDetector {
  private final PlannedReaction planned;
  private final Capture capture;
  private List<LoopCandidate> chains = newChains();

  // When the delivery at hand began, by the source's clock; empty between deliveries.
  private OptionalLong begun = OptionalLong.empty();

  LoopDetector(PlannedReaction planned, Capture capture) {
    this.planned = planned;
    this.capture = capture;
  }

  /** Called before events are delivered. It throws if they prove a loop. */
  void arrived(List<Event> events) {
    if (planned.options().allowsLoops() || events.isEmpty()) {
      return;
    }
    begun = begun.isPresent() ? begun : capture.serverMicros();
    for (LoopCandidate chain : chains) {
      chain.arrived(events);
      if (chain.isLoop()) {
        chains = newChains();
        begun = OptionalLong.empty();
        throw loop(events.get(events.size() - 1), chain.steps());
      }
    }
  }

  /** Called after their commit. It waits a moment if a loop is suspected. */
  void delivered(List<Event> events) {
    OptionalLong now = capture.serverMicros();
    if (begun.isPresent() && now.isPresent() && !events.isEmpty()) {
      Event last = events.get(events.size() - 1);
      long hold = 0;
      for (LoopCandidate chain : chains) {
        hold = Math.max(hold, chain.delivered(last, begun.getAsLong(), now.getAsLong()));
      }
      if (hold > 0) {
        Backoff.sleep(Duration.of(hold, ChronoUnit.MICROS).plusMillis(1));
      }
    }
    begun = OptionalLong.empty();
  }

  private Fault loop(Event event, int steps) {
    boolean canIgnore = planned.isExactlyOnce() && event.relation().isTable();
    return new Fault(
        FailureCode.LOOP,
        "It keeps triggering itself: %d times in a row, handling a change of %s has caused another."
            .formatted(steps, event.relation().label()),
        "%s, or set allowLoops: true if that is meant, or if a client waits for each call before it writes again. Its events are kept; `pgreflex resume %s` goes on."
            .formatted(
                canIgnore ? "Set ignoreOwnWrites: true" : "Make it skip its own changes",
                planned.id()));
  }

  private static List<LoopCandidate> newChains() {
    return List.of(new LoopCandidate(false), new LoopCandidate(true));
  }
}
