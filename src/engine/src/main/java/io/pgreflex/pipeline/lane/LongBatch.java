package io.pgreflex.pipeline.lane;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.pipeline.lane.ReactionCheckpoint.Share;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** Whole transactions, with an estimate of how large their {@link NetChanges} will be. */
final class LongBatch {
  private static final long MAX_NET_BYTES = 6 << 20;
  // Far more than the rows that fit, so that few of them share a bit.
  private static final int BITS = 1 << 20;

  private final List<Event> events = new ArrayList<>();
  private final BitSet seen = new BitSet(BITS);
  private final int maxRows;
  private final long maxBytes;
  private int rows;
  private long bytes;
  private long netBytes;
  // It has an event across which nothing is merged.
  private boolean isCut;

  LongBatch(EventSlice first, int maxRows, long maxBytes) {
    this.maxRows = maxRows;
    this.maxBytes = maxBytes;
    add(first);
  }

  void add(EventSlice slice) {
    events.addAll(slice.events());
    for (Event event : slice.events()) {
      long size = event.bytes();
      bytes += size;
      if (!isRepeat(event)) {
        rows++;
        netBytes += size;
      }
    }
  }

  EventSlice slice() {
    return new EventSlice(events, false);
  }

  int rows() {
    return rows;
  }

  long bytes() {
    return bytes;
  }

  boolean isFull() {
    return isCut || rows >= maxRows || bytes >= maxBytes || netBytes >= MAX_NET_BYTES;
  }

  /** Whether it has grown large with hardly a row changed twice. */
  boolean isWasted() {
    return netBytes >= MAX_NET_BYTES && netBytes > 0.9 * bytes;
  }

  private boolean isRepeat(Event event) {
    if (!NetChanges.canMerge(event)) {
      // A table without a key has nothing to merge anyway.
      isCut |= event.relation().isQuery() || !event.relation().key().isEmpty();
      return false;
    }
    int bit = Share.indexOf(event.key(), BITS);
    boolean repeats = seen.get(bit);
    seen.set(bit);
    return repeats;
  }
}
