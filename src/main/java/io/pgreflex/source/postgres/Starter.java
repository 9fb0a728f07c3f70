package io.pgreflex.source.postgres;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.postgres.Replication;
import io.pgreflex.postgres.Slot;
import io.pgreflex.postgres.Sql;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;

/** Readies the publications and the slot, in that order, and decides where a capture begins. */
record Starter(Tracking tracking, Senders senders, Replication sender) {
  private static final Logger LOG = Logger.getLogger(Starter.class);
  private static final String NO_COMMIT = StreamRecheck.note(0, 0);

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
      return afresh(Position.ORIGIN, false, false);
    }
    Position position = new Position(Position.ORIGIN.nextEra(), slot.confirmed(), 0);
    return new Start(
        position, false, false, table -> true, NO_COMMIT, newHistory(position, wasReadByUs(slot)));
  }

  /**
   * A slot of another name may have come from another tool, which says nothing of our reactions.
   */
  private boolean wasReadByUs(Slot slot) {
    String read = "SELECT FROM pg_stat_replication_slots WHERE total_txns > 0 AND slot_name = ";
    return tracking.names().hasDefaultSlot()
        && !tracking.control().query(read + Sql.literal(slot.name())).isEmpty();
  }

  Start resume(Bookmark saved, boolean acceptGap) {
    Memo memo = Memo.parse(saved.memo());
    Publications publications = new Publications(tracking);
    Continuity continuity = new Continuity(tracking, memo);
    Optional<String> broken = continuity.ofStream(sender, saved);
    List<Drift> drifts = Drift.between(memo, tracking, tracking.tables());
    Optional<String> gap = broken.or(() -> Drift.firstGap(drifts));
    if (gap.isPresent() && !acceptGap) {
      publications.protectWrites();
      throw Continuity.gap(source(), gap.get());
    }
    boolean restored = broken.isPresent() && !continuity.lostOnlyItsSlot(sender, saved);
    publications.publish(gap.isPresent());
    if (broken.isPresent()) {
      LOG.warnf("The source %s starts afresh, as asked. %s", source(), broken.get());
      return afresh(saved.position(), memo.madeSlot(tracking.names().slot()), restored);
    }
    Set<TableName> unbroken = new HashSet<>();
    memo.tables().forEach(table -> unbroken.add(table.name()));
    for (Drift drift : drifts) {
      LOG.warnf("Source %s: %s", source(), drift.cause());
      unbroken.remove(drift.table());
    }
    return new Start(
        saved.position(),
        memo.madeSlot(),
        false,
        table -> !unbroken.contains(table),
        saved.lastCommit(),
        history(continuity, saved.position()));
  }

  private WalHistory history(Continuity continuity, Position saved) {
    ServerLife last = continuity.memo().life();
    int timeline = sender.identity().timeline();
    boolean promoted = timeline != continuity.memo().timeline();
    return new WalHistory(
        new Position(saved.era(), continuity.sharedLog(sender), 0),
        ServerLife.of(tracking.control(), timeline, last),
        promoted && (last == null || !last.waitsForStandbys()));
  }

  private WalHistory newHistory(Position start, boolean restored) {
    return new WalHistory(
        start, ServerLife.of(tracking.control(), sender.identity().timeline(), null), restored);
  }

  private Start afresh(Position last, boolean madeOldSlot, boolean restored) {
    String name = tracking.names().slot();
    Optional<Slot> old = slot();
    if (old.isPresent()) {
      LOG.warnf(
          "The source %s replaces the slot %s, whose changes it cannot read.", source(), name);
      old.get().drop(tracking.control());
    }
    Position position = new Position(last.nextEra(), senders.createSlot(sender, name, false), 0);
    return new Start(
        position,
        old.isEmpty() || madeOldSlot,
        true,
        table -> true,
        NO_COMMIT,
        newHistory(position, restored));
  }

  private Optional<Slot> slot() {
    return Slot.find(tracking.control(), tracking.names().slot());
  }

  private String source() {
    return tracking.names().source();
  }
}
