package io.pgreflex.pipeline.merge;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Removal;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.TableChange;
import io.pgreflex.pipeline.plan.FirstIds;
import io.pgreflex.pipeline.relay.RelayCapture;
import io.pgreflex.pipeline.relay.RelayConnection;
import io.pgreflex.store.RelayLogs;
import io.pgreflex.store.RelayState;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One of the sources of a query over several, which the query reads through a relay log.
 *
 * <p>Release 0.1.0 gave the query a slot of its own instead. Such a slot is read until it has come
 * to where the relay log begins, and dropped once the position in that log is saved.
 *
 * @param feed the id that its tables have in the query
 * @param reader the first id of the query's pipeline
 * @param state where the source keeps its state, and so the log
 * @param origin gives the source under an id that it has or had
 * @param former the source as release 0.1.0 read it for this query
 */
public record MergeMember(
    String feed,
    String reader,
    StoreAddress state,
    long limitBytes,
    Function<String, Source> origin,
    Source former) {
  private static final Logger LOG = Logger.getLogger(MergeMember.class);

  /**
   * Where a member stands.
   *
   * @param furthest the end of its last stored turn
   * @param settled whether the merge has no turns to replay, of any member
   */
  record Progress(Bookmark saved, Position furthest, boolean settled) {}

  /**
   * An open member.
   *
   * @param until where it must be opened again, to change from the slot to the relay log
   * @param gap why it could not go on where it stood, and has started in a new era
   */
  record Opened(Capture capture, Position until, @Nullable String gap) {}

  /** The source as the config has it. */
  Source source() {
    return origin.apply(state.source());
  }

  /** Opens it where it stood, or with null at the source's present position. */
  Opened open(@Nullable Progress progress) {
    RelayConnection connection = RelayConnection.open(state);
    try {
      if (progress == null || progress.saved.gap() != null) {
        return startAnew(connection, progress, progress == null ? null : progress.saved.gap());
      }
      return RelayCapture.isOfALog(progress.saved.fingerprint())
          ? resume(connection, progress)
          : resumeSlot(connection, progress);
    } catch (RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Its log, and any slot and publications of release 0.1.0. */
  public List<Removal> footprint() {
    List<Removal> removals = new ArrayList<>(former.footprint(null));
    logRemoval(state, reader).ifPresent(removals::add);
    return removals;
  }

  /** Empty if the source keeps no log for this reader. */
  public static Optional<Removal> logRemoval(StoreAddress state, String reader) {
    String what =
        "the relay log of "
            + state.source()
            + " for "
            + reader
            + ", with the changes that wait in it";
    Runnable remove =
        () -> {
          try (StateStore store = state.find().orElse(null)) {
            if (store != null) {
              store.relayLogs().remove(reader);
            }
          }
        };
    return RelayLogs.peek(state, reader).map(log -> new Removal(what, remove));
  }

  /** Removes what release 0.1.0 made. Returns false if the server has yet to free the slot. */
  boolean dropFormerSlot() {
    try {
      List<Removal> removals = former.footprint(null);
      removals.forEach(removal -> removal.action().run());
      if (!removals.isEmpty()) {
        LOG.infof(
            "Source %s has dropped its own slot and publications in source %s.",
            reader, state.source());
      }
    } catch (Fault e) {
      if (e.code() == FailureCode.IN_USE || e.kind() == Fault.Kind.OUTAGE) {
        return false;
      }
      LOG.warnf("Source %s leaves behind what it no longer needs. %s", reader, e.getMessage());
    }
    return true;
  }

  private Opened resume(RelayConnection connection, Progress progress) {
    Position from = progress.saved.position();
    RelayState log = connection.store().relayLogs().of(reader).orElse(null);
    if (log == null || !RelayCapture.fingerprintOf(log).equals(progress.saved.fingerprint())) {
      return startAnew(
          connection, progress, "Source " + state.source() + " no longer has its relay log.");
    } else if (log.resumedAt() < progress.furthest.lsn() || from.lsn() < log.confirmed()) {
      String cause = "The state of source %s or of this query was restored or failed over.";
      return startAnew(connection, progress, cause.formatted(state.source()));
    }
    // The followers may have had the stored turns, and the repair is exact only from after those.
    boolean ended =
        log.closed() != null
            && progress.settled
            && connection.store().relayLog(log.id()).read(from, log.head()).isEmpty();
    return ended
        ? startAnew(connection, progress, log.closed())
        : new Opened(capture(connection, log, from, List.of()), Position.END, null);
  }

  private Opened resumeSlot(RelayConnection connection, Progress progress) {
    RelayState log =
        connection
            .store()
            .relayLogs()
            .of(reader)
            .filter(found -> found.granted() && found.closed() == null && found.tables() == null)
            .orElseGet(() -> connection.subscribe(reader, null, limitBytes));
    Capture slot;
    try {
      slot = former.open(progress.saved, false);
    } catch (Fault e) {
      if (e.kind() != Fault.Kind.GAP) {
        throw e;
      }
      return startAnew(connection, progress, e.problem());
    }
    Position from = progress.saved.position();
    boolean lost = slot.history().lacks(progress.furthest);
    if (!lost && (!progress.settled || from.lsn() < log.confirmed())) {
      connection.close();
      return new Opened(slot, new Position(from.era(), log.confirmed(), 0), null);
    }
    slot.close();
    return lost
        ? startAnew(
            connection,
            progress,
            "Source " + state.source() + " lacks transactions that were read.")
        : new Opened(capture(connection, log, from, slot.changes()), Position.END, null);
  }

  /** The log takes no events until the run has said which tables it needs. */
  private Opened startAnew(
      RelayConnection connection, @Nullable Progress progress, @Nullable String gap) {
    RelayState log = connection.subscribe(reader, Set.of(), limitBytes);
    long era = (progress == null ? Position.ORIGIN : progress.furthest).nextEra();
    return new Opened(
        capture(connection, log, new Position(era, log.confirmed(), 0), List.of()),
        Position.END,
        gap);
  }

  private Capture capture(
      RelayConnection connection, RelayState log, Position start, List<TableChange> earlier) {
    String firstId = FirstIds.of(state.source(), connection.store().identities().entries()).plan();
    return new RelayCapture(connection, log, limitBytes, origin.apply(firstId), start, earlier);
  }
}
