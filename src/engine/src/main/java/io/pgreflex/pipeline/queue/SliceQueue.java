package io.pgreflex.pipeline.queue;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Slices in order, with the memory that they hold. It is not thread-safe. */
final class SliceQueue {
  private record Entry(EventSlice slice, long bytes) {}

  private final Deque<Entry> entries = new ArrayDeque<>();
  private long bytes;

  void add(EventSlice slice, long size) {
    entries.add(new Entry(slice, size));
    bytes += size;
  }

  long bytes() {
    return bytes;
  }

  @Nullable Position first() {
    return entries.isEmpty() ? null : entries.getFirst().slice().first();
  }

  long oldestCommitMicros(Position from) {
    EventSlice oldest = entries.isEmpty() ? null : entries.getFirst().slice().from(from);
    return oldest == null ? 0 : oldest.events().get(0).commit().micros();
  }

  Position next() {
    return entries.isEmpty() ? Position.ORIGIN : entries.getLast().slice().next();
  }

  /** Drops the slices that lie wholly before this position. */
  void dropBefore(Position position) {
    while (!entries.isEmpty() && !position.isBefore(entries.getFirst().slice().next())) {
      bytes -= entries.removeFirst().bytes();
    }
  }

  /**
   * The events from a position on, as whole transactions of about {@code size} bytes.
   *
   * @param orPart whether to return a part of a transaction when no whole one is there
   */
  @Nullable EventSlice run(Position from, long size, boolean orPart) {
    List<Event> events = new ArrayList<>();
    int whole = 0;
    long total = 0;
    for (Entry entry : entries) {
      EventSlice slice = entry.slice().from(from);
      if (slice != null) {
        events.addAll(slice.events());
        whole = slice.open() ? whole : events.size();
        total += entry.bytes();
        if (whole > 0 && total >= size) {
          break;
        }
      }
    }
    if (whole > 0) {
      return new EventSlice(events.subList(0, whole), false);
    }
    return orPart && !events.isEmpty() ? new EventSlice(events, true) : null;
  }
}
