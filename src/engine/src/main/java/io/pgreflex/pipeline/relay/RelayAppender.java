package io.pgreflex.pipeline.relay;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventBatch;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.store.RelayState;
import io.pgreflex.store.RelayWrites;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Picks one relay log's events out of the source's batches. A log is ahead of the source's saved
 * position, so after a restart it skips what the source repeats.
 */
final class RelayAppender {
  private static final String FULL =
      "The relay log of source %s reached its relayLogLimitMb of %d.";

  private final String source;
  private final IdentityHashMap<Relation, Boolean> taken = new IdentityHashMap<>();
  private RelayState granted;
  private long head;
  private RelayState.LastCommit last;
  private boolean closed;
  private boolean hasPart;

  // If the server may have lost what the log has: the last transaction that it must repeat before
  // the head, and the last that it has repeated.
  private RelayState.@Nullable LastCommit awaited;
  private RelayState.LastCommit repeated = RelayState.LastCommit.NONE;

  RelayAppender(RelayState log, RunContext run) {
    source = run.source();
    granted = log;
    head = log.head();
    last = log.last();
    closed = log.closed() != null;
    long start = run.start().lsn();
    if (start < head && run.capture().history().mayHaveLost(last.micros())) {
      awaited = last.lsn() >= start ? last : RelayState.LastCommit.NONE;
    }
  }

  static String wentBack(String source) {
    return "Source %s was restored or failed over, and lacks transactions that were read."
        .formatted(source);
  }

  /** The batch's last transaction before a log position, or else the earlier one. */
  static RelayState.LastCommit lastBefore(
      EventBatch batch, long lsn, RelayState.LastCommit earlier) {
    for (int i = batch.events().size() - 1; i >= 0; i--) {
      Event event = batch.events().get(i);
      if (event.commit().lsn() < lsn && !event.relation().isClock()) {
        return new RelayState.LastCommit(event.commit().lsn(), event.commit().micros());
      }
    }
    return earlier;
  }

  /**
   * What is to be written for this batch, if anything.
   *
   * @param latest the source's last transaction that has ended
   * @param now the log as it was last polled
   */
  Optional<RelayWrites.Append> take(
      EventBatch batch, RelayState.LastCommit latest, RelayState now, RelayWrites writes) {
    long next = batch.next().lsn();
    String obstacle = closed ? null : obstacle(batch, now);
    if (obstacle != null) {
      writes.close(now.id(), obstacle);
      closed = true;
    }
    if (closed) {
      return Optional.empty();
    }
    List<Event> events = batch.events().stream().filter(this::takes).toList();
    boolean moves = !batch.open() && head < next && (hasPart || head < now.wanted());
    if (events.isEmpty() && !moves) {
      return Optional.empty();
    }
    hasPart = batch.open();
    if (!hasPart) {
      moveTo(next, latest);
    }
    EventSlice slice = events.isEmpty() ? null : new EventSlice(events, hasPart);
    return Optional.of(new RelayWrites.Append(now.id(), slice, head, last));
  }

  void grant(RelayState asked, long reached, RelayState.LastCommit latest, RelayWrites writes) {
    granted = asked;
    taken.clear();
    if (!closed) {
      moveTo(reached, latest);
    }
    writes.grant(asked, head, last);
  }

  private void moveTo(long lsn, RelayState.LastCommit latest) {
    if (head < lsn) {
      head = lsn;
      last = latest;
    }
  }

  private boolean takes(Event event) {
    return event.commit().lsn() >= head
        && taken.computeIfAbsent(
            event.relation(), table -> table.isTable() && granted.takes(table));
  }

  private @Nullable String obstacle(EventBatch batch, RelayState now) {
    if (awaited != null) {
      repeated = lastBefore(batch, head, repeated);
      boolean passed =
          batch.next().lsn() >= head
              || batch.events().stream().anyMatch(event -> event.commit().lsn() >= head);
      if (passed && !repeated.equals(awaited)) {
        return wentBack(source);
      }
      awaited = passed ? null : awaited;
    }
    return now.bytes() >= now.limitBytes() ? FULL.formatted(source, now.limitBytes() >> 20) : null;
  }
}
