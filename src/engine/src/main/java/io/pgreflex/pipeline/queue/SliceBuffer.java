package io.pgreflex.pipeline.queue;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Gathers one reaction's events into slices, so that threads exchange batches. */
public final class SliceBuffer {
  public static final long SLICE_BYTES = 256 * 1024;

  /** Where the slices go. */
  public interface SliceConsumer {
    void add(EventSlice slice, long bytes);
  }

  private final SliceConsumer destination;
  private final Set<String> sparedWriters;
  private List<Event> events = new ArrayList<>();
  private long bytes;
  // How much of that is of transactions that have ended.
  private int whole;
  private long wholeBytes;

  public SliceBuffer(SliceConsumer destination) {
    this(destination, Set.of());
  }

  /** The spared writers are the signatures of a reaction whose own table writes are left out. */
  public SliceBuffer(SliceConsumer destination, Set<String> sparedWriters) {
    this.destination = destination;
    this.sparedWriters = sparedWriters;
  }

  public boolean takesWritesOf(String signature) {
    return !sparedWriters.contains(signature);
  }

  public void add(Event event) {
    if (bytes >= SLICE_BYTES) {
      flush();
    }
    // Sent only now that another event follows, so a transaction's last slice is never empty.
    if (bytes >= SLICE_BYTES) {
      send(events.size(), bytes, true);
    }
    events.add(event);
    bytes += event.bytes();
  }

  public void endTransaction() {
    whole = events.size();
    wholeBytes = bytes;
  }

  /** Sends the transactions that have ended. */
  public void flush() {
    if (whole > 0) {
      send(whole, wholeBytes, false);
    }
  }

  private void send(int count, long size, boolean open) {
    List<Event> sent = events;
    List<Event> kept = sent.subList(count, sent.size());
    events = new ArrayList<>(kept);
    kept.clear();
    bytes -= size;
    whole = 0;
    wholeBytes = 0;
    destination.add(new EventSlice(sent, open), size);
  }
}
