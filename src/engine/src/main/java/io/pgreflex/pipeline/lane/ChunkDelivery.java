package io.pgreflex.pipeline.lane;

import io.pgreflex.event.CheckpointMark;
import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Delivers one chunk, from memory or from its recorded parts. It outlasts an outage of the sinks.
 */
final class ChunkDelivery {
  private final LaneContext context;
  private final IntFunction<List<Event>> parts;
  private final int count;
  private final boolean atomic;
  private List<Event> events = List.of();
  private int loaded;

  /**
   * @param parts gives each part by its number; none is empty
   * @param atomic whether all parts must commit as one, as when they replace a table's rows
   */
  ChunkDelivery(LaneContext context, IntFunction<List<Event>> parts, int count, boolean atomic) {
    this.context = context;
    this.parts = parts;
    this.count = count;
    this.atomic = atomic;
  }

  boolean isDone() {
    return events.isEmpty() && loaded == count;
  }

  /** Delivers and commits the next batch. An atomic chunk is one batch, unless told to stop. */
  void deliverNext(OpenSinks sinks, BatchSizer sizer, BooleanSupplier stopping) {
    if (atomic) {
      deliverAtomically(sinks.first(), stopping);
      return;
    }
    if (events.isEmpty()) {
      events = parts.apply(loaded);
      loaded++;
    }
    List<Event> batch = events.subList(0, Math.min(events.size(), sizer.events()));
    List<Event> pending = pending(batch);
    long start = context.clock().nanos();
    if (!pending.isEmpty()) {
      sinks.deliver(pending, false, new EventSlice(batch, false).next(), AmbiguousKeys.NONE);
      sizer.took(pending.size(), context.clock().nanos() - start);
    }
    events = events.subList(batch.size(), events.size());
  }

  /** The events in hand from a position on, or null if there are none. */
  @Nullable EventSlice peek(Position from) {
    return events.isEmpty() ? null : new EventSlice(events, false).from(from);
  }

  private void deliverAtomically(SinkWriter writer, BooleanSupplier stopping) {
    for (int part = 0; part < count; part++) {
      if (stopping.getAsBoolean()) {
        writer.rollback();
        return;
      }
      List<Event> all = parts.apply(part);
      boolean more = part < count - 1;
      List<Event> pending = pending(all);
      writer.trace(
          pending,
          () -> {
            writer.write(pending, more, position -> {});
            if (!more) {
              String scope = new ReactionCheckpoint.Share(0, 1, true).scope();
              writer.commit(new CheckpointMark(scope, new EventSlice(all, false).next()));
            }
          });
    }
    loaded = count;
  }

  private List<Event> pending(List<Event> all) {
    context.parkedKeys().requireRoom();
    return context.pending(all);
  }
}
