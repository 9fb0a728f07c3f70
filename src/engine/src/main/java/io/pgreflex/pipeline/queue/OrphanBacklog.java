package io.pgreflex.pipeline.queue;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.store.Backlog;
import io.pgreflex.store.BacklogStore;
import io.pgreflex.store.SavedEntries.ReactionRow;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes the events of a reaction that has left the config, in place of a lane. They are written in
 * large chunks, and at the limit they are dropped, so it never holds the source back.
 */
public final class OrphanBacklog implements SliceBuffer.SliceConsumer {
  private static final long CHUNK_BYTES = 1024 * 1024;

  private final ReactionRow reaction;
  private final StateStore store;
  private final BacklogStore backlog;
  private final List<Event> unwritten = new ArrayList<>();
  private long unwrittenBytes;
  private long storedBytes;
  private Position next;
  // Where the stored part of a transaction that has not ended begins.
  private @Nullable Position openSince;
  private boolean overflowed;

  public OrphanBacklog(ReactionRow reaction, RunContext context) {
    this.reaction = reaction;
    this.store = context.store();
    this.backlog = context.backlogs().backlog(reaction.lineage());
    Backlog.Extent extent = backlog.extent();
    this.storedBytes = extent.bytes();
    this.next = extent.next();
  }

  @Override
  public synchronized void add(EventSlice slice, long bytes) {
    // After a restart the source repeats what the backlog may have already.
    EventSlice fresh = overflowed ? null : slice.from(next);
    if (fresh == null) {
      return;
    }
    next = fresh.next();
    if (fresh.open() || openSince != null) {
      flush();
      write(fresh);
      return;
    }
    unwritten.addAll(fresh.events());
    unwrittenBytes += bytes;
    if (unwrittenBytes >= CHUNK_BYTES) {
      flush();
    }
  }

  /** Stores all that was added. It must not be called inside another transaction of the store. */
  public synchronized void flush() {
    if (!unwritten.isEmpty()) {
      write(new EventSlice(List.copyOf(unwritten), false));
      unwritten.clear();
      unwrittenBytes = 0;
    }
  }

  private void write(EventSlice chunk) {
    if (overflowed) {
      return;
    }
    if (storedBytes >= reaction.backlogLimit()) {
      store.transaction(this::giveUp);
      overflowed = true;
      return;
    }
    storedBytes += backlog.append(chunk);
    if (!chunk.open()) {
      openSince = null;
    } else if (openSince == null) {
      openSince = chunk.first();
    }
  }

  private void giveUp() {
    // Half a transaction would be delivered as if it were whole.
    if (openSince != null) {
      store.backlog(reaction.lineage()).dropFrom(openSince);
    }
    store.identities().setOverflowed(reaction.id());
    String cause = "While it was orphaned, its backlog reached the limit of %d MB.";
    store.missedChanges().mark(reaction.id(), cause.formatted(reaction.backlogLimit() >> 20));
  }
}
