package io.pgreflex.source.postgres.stream;

import static java.util.stream.Collectors.toSet;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.postgres.ReplicationConnection;
import io.pgreflex.postgres.ReplicationSlot;
import io.pgreflex.postgres.Sql;
import io.pgreflex.source.postgres.continuity.ContinuityCheck;
import io.pgreflex.source.postgres.continuity.ServerFingerprint;
import io.pgreflex.source.postgres.continuity.ServerUptime;
import io.pgreflex.source.postgres.continuity.StreamRecheck;
import io.pgreflex.source.postgres.continuity.TableWatch.Baseline;
import io.pgreflex.source.postgres.continuity.WalHistory;
import io.pgreflex.source.postgres.publication.OwnPublications;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.Optional;
import java.util.Set;
import org.jboss.logging.Logger;

/** Prepares the publications and the slot, in that order, and decides where a capture begins. */
public record CaptureStarter(
    ResolvedScope resolved, WalSenders senders, ReplicationConnection sender) {
  private static final Logger LOG = Logger.getLogger(CaptureStarter.class);
  private static final String NO_COMMIT = StreamRecheck.note(0, 0);

  /** The publications must be older than the slot, so they are dropped again if it is refused. */
  public StartPoint first(boolean acceptGap) {
    OwnPublications publications = new OwnPublications(resolved);
    boolean existed = publications.exist();
    if (resolved.slot().isEmpty() && !senders.hasFreeSlot()) {
      throw senders.noFreeSlot();
    }
    try {
      return publishAndOpenSlot(publications, acceptGap);
    } catch (Fault refusal) {
      if (refusal.kind() != Fault.Kind.OUTAGE && !existed && publications.exist()) {
        publications.drop();
      }
      throw refusal;
    }
  }

  private StartPoint publishAndOpenSlot(OwnPublications publications, boolean acceptGap) {
    // A slot cannot be decoded with a publication that is newer than its changes.
    boolean published =
        ServerFingerprint.signatures(resolved).size() == resolved.publications().size();
    ReplicationSlot slot = resolved.slot().orElse(null);
    boolean readable = slot != null && published && slot.invalidated() == null;
    if (slot != null && !readable && !acceptGap) {
      String why = published ? "it was invalidated" : "no publication does (see publicationName)";
      String cause = "The slot %s exists, but %s, so what it holds cannot be read.";
      throw ContinuityCheck.gap(resolved, cause.formatted(slot.name(), why));
    }
    publications.publish(false, Set.of());
    if (slot == null || !readable) {
      return startWithNewSlot(Position.ORIGIN, false, false);
    }
    Position position = new Position(Position.ORIGIN.nextEra(), slot.confirmed(), 0);
    return new StartPoint(
        position, false, Baseline.NONE, NO_COMMIT, newHistory(position, wasReadByUs(slot)));
  }

  /** A slot of another name may be from another tool, which says nothing of our reactions. */
  private boolean wasReadByUs(ReplicationSlot slot) {
    String read = "SELECT FROM pg_stat_replication_slots WHERE total_txns > 0 AND slot_name = ";
    return resolved.names().hasDefaultSlot()
        && !resolved.control().query(read + Sql.literal(slot.name())).isEmpty();
  }

  public StartPoint resume(Bookmark saved, boolean acceptGap) {
    ServerFingerprint fingerprint = ServerFingerprint.parse(saved.fingerprint());
    OwnPublications publications = new OwnPublications(resolved);
    ContinuityCheck continuity = new ContinuityCheck(resolved, fingerprint);
    Optional<String> broken = continuity.ofStream(sender, saved);
    if (broken.isPresent() && !acceptGap) {
      publications.protectWrites();
      throw ContinuityCheck.gap(resolved, broken.get());
    }
    boolean restored = broken.isPresent() && !continuity.lostOnlyItsSlot(sender, saved);
    Set<Integer> unpublished =
        resolved.tables().stream()
            .filter(table -> table.member() == 0)
            .map(TrackedTable::oid)
            .collect(toSet());
    publications.publish(
        broken.isPresent(), broken.isPresent() ? Set.of() : fingerprint.tableNames());
    if (broken.isPresent()) {
      LOG.warnf("The source %s starts afresh, as asked. %s", resolved.source(), broken.get());
      return startWithNewSlot(
          saved.position(), fingerprint.madeSlot(resolved.names().slot()), restored);
    }
    WalHistory history = history(continuity, saved.position());
    return new StartPoint(
        saved.position(),
        fingerprint.madeSlot(),
        new Baseline(fingerprint, unpublished),
        saved.lastCommit(),
        history);
  }

  private WalHistory history(ContinuityCheck continuity, Position saved) {
    ServerUptime last = continuity.fingerprint().life();
    int timeline = sender.identity().timeline();
    boolean promoted = timeline != continuity.fingerprint().timeline();
    return new WalHistory(
        new Position(saved.era(), continuity.sharedLog(sender), 0),
        ServerUptime.of(resolved.control(), timeline, last),
        promoted && (last == null || !last.waitsForStandbys()));
  }

  private WalHistory newHistory(Position start, boolean restored) {
    return new WalHistory(
        start, ServerUptime.of(resolved.control(), sender.identity().timeline(), null), restored);
  }

  private StartPoint startWithNewSlot(Position last, boolean madeOldSlot, boolean restored) {
    String name = resolved.names().slot();
    Optional<ReplicationSlot> old = resolved.slot();
    if (old.isPresent()) {
      LOG.warnf(
          "The source %s replaces the slot %s, whose changes it cannot read.",
          resolved.source(), name);
      old.get().drop(resolved.control());
    }
    Position position = new Position(last.nextEra(), senders.createSlot(sender, name, () -> {}), 0);
    boolean made = old.isEmpty() || madeOldSlot;
    WalHistory history = newHistory(position, restored);
    return new StartPoint(position, made, Baseline.NONE, NO_COMMIT, history);
  }
}
