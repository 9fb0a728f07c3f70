package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.PartialWrite;
import io.pgreflex.trace.TracedReaction;
import io.pgreflex.trace.Traces;
import java.util.List;

/** Puts spans around a lane's deliveries. Each delivery given here includes its commit. */
final class LaneTraces {
  private final TracedReaction deliveries;
  private final TracedReaction replays;

  LaneTraces(LaneContext context) {
    String id = context.id();
    var counter = context.status().counter();
    deliveries =
        new TracedReaction(
            id, false, counter::onHostClock, context.checkpoint()::covers, LaneTraces::errorType);
    // The checkpoint has covered a dead letter since it was parked.
    replays =
        new TracedReaction(id, true, counter::onHostClock, event -> false, LaneTraces::errorType);
  }

  void deliver(List<Event> events, Runnable delivery) {
    Traces.deliver(deliveries, events, delivery);
  }

  void replay(List<Event> events, Runnable delivery) {
    Traces.deliver(replays, events, delivery);
  }

  private static String errorType(Throwable failure) {
    Throwable cause = failure instanceof PartialWrite partial ? partial.outage() : failure;
    return cause instanceof Fault fault ? fault.code().name() : cause.getClass().getName();
  }
}
