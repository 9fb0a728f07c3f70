package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.Replication;
import io.pgreflex.postgres.Slot;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongSupplier;

/** Tells whether the stream still goes on from a saved position. Each answer is why it does not. */
record Continuity(Tracking tracking, Memo memo) {
  /** The fault that stops a source until the operator accepts the gap. */
  static Fault gap(String reader, String cause) {
    return new Fault(Fault.Kind.GAP, cause + " Changes may have been missed.", remedy(reader));
  }

  static String remedy(String reader) {
    // A query over several sources reads each again, as "source/query".
    return "Run `pgreflex resync --source %s` to read the tables again and go on from now."
        .formatted(reader.split("/", -1)[0]);
  }

  static String wentBack(Tracking tracking) {
    return "The server at %s was restored or failed over, and lacks transactions that were delivered."
        .formatted(tracking.control().endpoint());
  }

  Optional<String> ofStream(Replication server, Bookmark saved) {
    long lsn = saved.position().lsn();
    return Optional.ofNullable(saved.gap())
        .or(() -> ofServer(server, lsn))
        .or(() -> ofSlotAndPublications(() -> lsn));
  }

  /**
   * Whether the stream broke only because the server gave up the slot, with no sign of a restore.
   */
  boolean lostOnlyItsSlot(Replication server, Bookmark saved) {
    int timeline = server.identity().timeline();
    // Most backups leave slots out, so one that is missing after a restart may mean a restore.
    boolean givenUp =
        Slot.find(tracking.control(), memo.slot())
            .map(slot -> slot.invalidated() != null && timeline == memo.timeline())
            .orElseGet(
                () -> ServerLife.of(tracking.control(), timeline, null).isSameAs(memo.life()));
    return givenUp
        && saved.gap() == null
        && ofServer(server, saved.position().lsn()).or(this::ofPublications).isEmpty();
  }

  /** How far the server's log can be the one that the source has read. */
  long sharedLog(Replication server) {
    Replication.Identity now = server.identity();
    return now.timeline() == memo.timeline()
        ? now.flushed()
        : server.forkFrom(memo.timeline()).orElse(0);
  }

  /**
   * @param furthest how far the slot may have moved, which is asked after the slot is read
   */
  Optional<String> ofSlotAndPublications(LongSupplier furthest) {
    return ofSlot(furthest).or(this::ofPublications);
  }

  private Optional<String> ofServer(Replication server, long lsn) {
    Replication.Identity now = server.identity();
    String where = "The server at " + tracking.control().endpoint();
    if (!now.systemId().equals(memo.systemId())) {
      return Optional.of(where + " is another cluster than before.");
    }
    if (!now.database().equals(memo.database())) {
      return Optional.of("The source used to read the database " + memo.database() + ".");
    }
    return sharedLog(server) >= lsn ? Optional.empty() : Optional.of(wentBack(tracking));
  }

  private Optional<String> ofSlot(LongSupplier furthest) {
    String name = tracking.names().slot();
    if (!name.equals(memo.slot())) {
      return Optional.of(
          "The source used to read the slot %s, which keeps WAL until `pgreflex slot drop %s`."
              .formatted(memo.slot(), memo.slot()));
    }
    Slot slot = Slot.find(tracking.control(), name).orElse(null);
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

  /** The server looks a publication up as of each change, so making it again cures nothing. */
  private Optional<String> ofPublications() {
    Map<String, String> now = Memo.signatures(tracking);
    // A new scope rewrites our own publications, and may have done so before the memo was saved.
    boolean rewritten =
        !tracking.borrowed() && !memo.scope().equals(tracking.scope().fingerprint());
    for (String name : tracking.publications()) {
      String before = memo.publications().get(name);
      if (before == null) {
        return Optional.of(
            "The source used to read the publications " + memo.publications().keySet() + ".");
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
