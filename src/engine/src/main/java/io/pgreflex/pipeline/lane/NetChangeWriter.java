package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.pipeline.CurrentNames;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import java.util.List;

/**
 * Gives a sink its events, or their net change if the reaction takes that. A net change is written
 * whole or not at all, so its callers count, retry and park only the events themselves.
 */
record NetChangeWriter(Sink sink, Reaction reaction, CurrentNames names) {
  // A sink finds a bad event among this many by trying each. More are halved first.
  private static final int SEARCHED_BY_SINK = 1000;

  /** As {@link Sink#write}. */
  void write(List<Event> events, boolean more) throws Rejection {
    if (reaction.takesNetChanges()) {
      writeNet(names.of(events), more);
    } else {
      sink.write(names.of(events), more);
    }
  }

  private void writeNet(List<Event> events, boolean more) throws Rejection {
    List<Event> net = NetChanges.of(events, reaction::targetKeyOf);
    boolean isShorter = net.size() < events.size();
    if (isShorter && sink.tryWrite(net, more)) {
      return;
    }
    int half = isShorter && events.size() > SEARCHED_BY_SINK ? middle(events) : 0;
    if (half == 0) {
      sink.write(events, more);
      return;
    }
    writeNet(events.subList(0, half), more);
    try {
      writeNet(events.subList(half, events.size()), more);
    } catch (Rejection e) {
      throw e.shifted(half);
    }
  }

  /** A boundary of transactions near the middle, or 0 if there is none. */
  private static int middle(List<Event> events) {
    int index = EventBatch.endOfTransaction(events, events.size() / 2);
    if (index < events.size()) {
      return index;
    }
    var last = events.get(index - 1).commit();
    return (int) events.stream().takeWhile(event -> !event.commit().equals(last)).count();
  }
}
