package io.pgreflex.source.postgres.continuity;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * Checks that the stream continues from a saved position. Each check returns the reason for a gap,
 * or empty if there is none.
 */
public record ContinuityCheck(ResolvedScope resolved, ServerFingerprint fingerprint) {
  /** The fault that stops a source until the operator accepts the gap. */
  public static Fault gap(ResolvedScope resolved, String cause) {
    return Fault.gap(cause + " Changes may have been missed.", remedy(resolved));
  }

  public static String remedy(ResolvedScope resolved) {
    // A query over several sources reads each again, as "source/query".
    return "Run `pgreflex resync --source %s` to read the tables again and go on from now."
        .formatted(resolved.source().split("/", -1)[0]);
  }

  static String wentBack(ResolvedScope resolved) {
    return "The server at %s was restored or failed over, and lacks transactions that were delivered."
        .formatted(resolved.control().endpoint());
  }

  public Optional<String> ofStream(ReplicationConnection server, Bookmark saved) {
    long lsn = saved.position().lsn();
    return Optional.ofNullable(saved.gap())
        .or(() -> ofServer(server, lsn))
        .or(() -> ofSlotAndPublications(() -> lsn));
  }

  /** Whether the stream broke only as the server gave up the slot, with no sign of a restore. */
  public boolean lostOnlyItsSlot(ReplicationConnection server, Bookmark saved) {
    int timeline = server.identity().timeline();
    // Most backups leave slots out, so one that is missing after a restart may mean a restore.
    var slot = ReplicationSlot.find(resolved.control(), fingerprint.slot()).orElse(null);
    boolean givenUp =
        slot == null
            ? ServerUptime.of(resolved.control(), timeline, null).isSameAs(fingerprint.life())
            : slot.invalidated() != null && timeline == fingerprint.timeline();
    return givenUp
        && saved.gap() == null
        && ofServer(server, saved.position().lsn()).or(this::ofPublications).isEmpty();
  }

  /** How far the server's log can be the one that the source has read. */
  public long sharedLog(ReplicationConnection server) {
    ReplicationConnection.Identity now = server.identity();
    return now.timeline() == fingerprint.timeline()
        ? now.flushed()
        : server.forkFrom(fingerprint.timeline()).orElse(0);
  }

  /** {@code furthest} says how far the slot may have moved, and is asked after the slot is read. */
  public Optional<String> ofSlotAndPublications(LongSupplier furthest) {
    return ofSlot(furthest).or(this::ofPublications);
  }

  private Optional<String> ofServer(ReplicationConnection server, long lsn) {
    ReplicationConnection.Identity now = server.identity();
    String where = "The server at " + resolved.control().endpoint();
    if (!now.systemId().equals(fingerprint.systemId())) {
      return Optional.of(where + " is another cluster than before.");
    }
    if (!now.database().equals(fingerprint.database())) {
      return Optional.of("The source used to read the database " + fingerprint.database() + ".");
    }
    return sharedLog(server) >= lsn ? Optional.empty() : Optional.of(wentBack(resolved));
  }

  private Optional<String> ofSlot(LongSupplier furthest) {
    String name = resolved.names().slot();
    if (!name.equals(fingerprint.slot())) {
      return Optional.of(
          "The source used to read the slot %s, which keeps WAL until `pgreflex slot drop %s`."
              .formatted(fingerprint.slot(), fingerprint.slot()));
    }
    ReplicationSlot slot = resolved.slot().orElse(null);
    if (slot == null) {
      return Optional.of("The replication slot " + name + " no longer exists.");
    }
    if (slot.invalidated() != null) {
      return Optional.of(
          "The server has invalidated the replication slot %s (%s)."
              .formatted(name, slot.invalidated()));
    }
    long lsn = furthest.getAsLong();
    // The transaction of a snapshot lies one byte before its slot's start.
    if (slot.confirmed() > lsn + 1) {
      return Optional.of(
          "The replication slot %s is at %s, past the saved position %s: it was made anew or read by someone else, or the state was restored."
              .formatted(name, Position.format(slot.confirmed()), Position.format(lsn)));
    }
    return Optional.empty();
  }

  /** The server looks a publication up as of each change, so creating it again does not help. */
  private Optional<String> ofPublications() {
    Map<String, String> saved = fingerprint.publications();
    Map<String, String> now = ServerFingerprint.signatures(resolved);
    // A new scope rewrites our own publications, and may have done so before this was saved.
    boolean rewritten =
        !resolved.borrowed() && !fingerprint.scope().equals(resolved.scope().fingerprint());
    for (String name : resolved.publications()) {
      String before = saved.get(name);
      if (before == null) {
        return Optional.of("The source used to read the publications " + saved.keySet() + ".");
      }
      if (!now.containsKey(name)) {
        return Optional.of("The publication " + name + " no longer exists.");
      }
      if (!rewritten && !before.equals(now.get(name))) {
        return Optional.of("The publication " + name + " was altered, or dropped and made again.");
      }
    }
    return Optional.empty();
  }
}
