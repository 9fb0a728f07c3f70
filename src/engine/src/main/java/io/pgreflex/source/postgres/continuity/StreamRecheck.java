package io.pgreflex.source.postgres.continuity;

import io.pgreflex.event.Bookmark;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.ReplicationStream;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import java.time.Duration;
import java.util.function.Supplier;

/**
 * Detects a server that was restored from a copy of its files, slots included, and whose log has
 * since grown past the saved position. Such a server looks like one that has crashed: it has
 * restarted, and its slot is behind. So the stream is read again from the slot up to the saved
 * position, and must end with the transaction that it ended with before.
 */
public record StreamRecheck(ResolvedScope resolved, Supplier<ReplicationConnection> senders) {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(20);
  private static final int MAX_POLLS = 250;

  /** The note for {@link Bookmark#lastCommit}. */
  public static String note(long lsn, long micros) {
    return lsn + " " + micros;
  }

  /** Returns the bookmark, with a gap if there is one. The slot must be free. */
  public Bookmark verify(Bookmark saved) {
    ServerFingerprint fingerprint = ServerFingerprint.parse(saved.fingerprint());
    ServerUptime last = fingerprint.life();
    long position = saved.position().lsn();
    var slot = ReplicationSlot.find(resolved.control(), fingerprint.slot()).orElse(null);
    if (last == null || slot == null || slot.confirmed() >= position) {
      return saved;
    }
    long startedAt = ServerUptime.of(resolved.control(), last.timeline(), last).startedAt();
    if (startedAt == last.startedAt()) {
      return saved;
    }
    ReplicationConnection sender = senders.get();
    try (sender) {
      if (new ContinuityCheck(resolved, fingerprint).ofStream(sender, saved).isPresent()) {
        return saved;
      }
      LastCommit found = new LastCommit(position);
      ReplicationStream stream =
          sender.start(slot.name(), slot.confirmed(), resolved.publications());
      while (!found.arrived) {
        stream.poll(Duration.ofSeconds(1).toNanos(), found);
      }
      return found.agreesWith(saved.lastCommit(), slot.confirmed(), startedAt)
          ? saved
          : saved.withGap(ContinuityCheck.wentBack(resolved));
    } finally {
      awaitEnd(sender);
    }
  }

  /** Until its process has ended, a sender holds the slot and counts against max_wal_senders. */
  private void awaitEnd(ReplicationConnection sender) {
    String alive = "SELECT FROM pg_stat_activity WHERE pid = " + sender.pid();
    for (int i = 0; i < MAX_POLLS && !resolved.control().query(alive).isEmpty(); i++) {
      Backoff.sleep(POLL_INTERVAL);
    }
  }

  /** Finds the last transaction before a position. */
  private static final class LastCommit implements ReplicationStream.Listener {
    private final long until;
    private long lsn;
    private long micros;
    private boolean arrived;

    LastCommit(long until) {
      this.until = until;
    }

    boolean agreesWith(String note, long from, long serverStartedAt) {
      if (note.isEmpty()) {
        // All that was read had committed before the restart.
        return micros < serverStartedAt;
      }
      boolean expected = Long.parseLong(note.split(" ", -1)[0]) >= from;
      return expected ? note.equals(note(lsn, micros)) : lsn == 0;
    }

    @Override
    public void keepalive(long walEnd) {
      arrived |= walEnd >= until;
    }

    @Override
    public void begin(long finalLsn, long unixMicros, int xid) {
      arrived |= finalLsn >= until;
      if (!arrived) {
        lsn = finalLsn;
        micros = unixMicros;
      }
    }

    @Override
    public void commit(long endLsn) {
      arrived |= endLsn >= until;
    }
  }
}
