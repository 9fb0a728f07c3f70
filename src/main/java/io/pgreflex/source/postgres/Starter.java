package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.postgres.Replication;
import io.pgreflex.postgres.Slot;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;

/** Readies the publications and the slot, in that order, and decides where a capture begins. */
record Starter(Tracking tracking, Senders senders, Replication sender) {
  private static final Logger LOG = Logger.getLogger(Starter.class);

  Start first(boolean acceptGap) {
    // A slot cannot be decoded with a publication that is newer than its changes.
    boolean published = Memo.signatures(tracking).size() == tracking.publications().size();
    Slot slot = slot().orElse(null);
    boolean readable = slot != null && published && slot.invalidated() == null;
    if (slot != null && !readable && !acceptGap) {
      throw Continuity.gap(
          source(),
          "The slot %s exists, but %s, so what it holds cannot be read."
              .formatted(
                  slot.name(),
                  published ? "it was invalidated" : "no publication does (see publicationName)"));
    }
    new Publications(tracking).publish(false);
    if (slot == null || !readable) {
      return afresh(0, false);
    }
    return new Start(new Position(era(0), slot.confirmed(), 0), false, false, table -> true);
  }

  Start resume(Bookmark saved, boolean acceptGap) {
    Memo memo = Memo.parse(saved.memo());
    Publications publications = new Publications(tracking);
    Optional<String> broken =
        new Continuity(tracking, memo).ofStream(sender, saved.position().lsn());
    List<Drift> drifts = Drift.between(memo, tracking, tracking.tables());
    Optional<String> gap = broken.or(() -> Drift.firstGap(drifts));
    if (gap.isPresent() && !acceptGap) {
      publications.protectWrites();
      throw Continuity.gap(source(), gap.get());
    }
    publications.publish(gap.isPresent());
    if (broken.isPresent()) {
      LOG.warnf("The source %s starts afresh, as asked. %s", source(), broken.get());
      return afresh(saved.position().era(), memo.madeSlot(tracking.names().slot()));
    }
    Set<TableName> unbroken = new HashSet<>();
    memo.tables().forEach(table -> unbroken.add(table.name()));
    for (Drift drift : drifts) {
      LOG.warnf("Source %s: %s", source(), drift.cause());
      unbroken.remove(drift.table());
    }
    return new Start(saved.position(), memo.madeSlot(), false, table -> !unbroken.contains(table));
  }

  private Start afresh(long lastEra, boolean madeOldSlot) {
    String name = tracking.names().slot();
    Optional<Slot> old = slot();
    if (old.isPresent()) {
      LOG.warnf(
          "The source %s replaces the slot %s, whose changes it cannot read.", source(), name);
      old.get().drop(tracking.control());
    }
    Position position = new Position(era(lastEra), senders.createSlot(sender, name, false), 0);
    return new Start(position, old.isEmpty() || madeOldSlot, true, table -> true);
  }

  private Optional<Slot> slot() {
    return Slot.find(tracking.control(), tracking.names().slot());
  }

  private String source() {
    return tracking.names().source();
  }

  private static long era(long last) {
    return Math.max(Instant.now().getEpochSecond(), last + 1);
  }
}
