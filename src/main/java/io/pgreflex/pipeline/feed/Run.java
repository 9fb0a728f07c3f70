package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Position;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.Tenancy;
import io.pgreflex.store.SavedSource;
import io.pgreflex.store.Store;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** One life of a pipeline, from what was saved until a fault or a stop. */
final class Run implements AutoCloseable {
  private final Roster roster;
  private boolean narrowed;
  private final Store store;
  private final Source source;
  private volatile @Nullable Flow flow;
  private @Nullable Capture capture;

  Run(Roster roster, Store store, Source source) {
    this.roster = roster;
    this.store = store;
    this.source = source;
    roster.misfits().use(source);
  }

  /** Returns whether the source has ended, rather than been drained. */
  boolean perform() {
    Tenancy tenancy = open();
    Resync resync = new Resync(roster, tenancy);
    Optional<Position> ahead = resync.whereFollowersAre();
    Set<String> unsure = resync.unsure();
    if (ahead.isPresent()) {
      // Some have handled changes that the saved queries lack. A difference from the saved result
      // would repeat those, so the queries first catch up as they were.
      if (!flow(tenancy, resync.savedQueries(), ahead.get())) {
        return false;
      }
      tenancy = open();
      resync = new Resync(roster, tenancy);
    }
    List<LiveQuery> queries = resync.perform(unsure);
    return flow(tenancy, queries, Position.END);
  }

  boolean isStreaming() {
    return flow != null;
  }

  /** Asks it to stop in good order. Returns false if there is nothing to drain. */
  boolean drain() {
    Flow current = flow;
    if (current != null) {
      current.drain();
    }
    return current != null;
  }

  @Override
  public void close() {
    if (capture != null) {
      capture.close();
      capture = null;
    }
  }

  private Tenancy open() {
    close();
    SavedSource.Tenure tenure = store.source().takeOver();
    roster.unsaved().tookOver(tenure);
    if (tenure.bookmark() == null) {
      roster.misfits().refuseAny();
      roster.members().forEach(member -> member.setStateIsNew(true));
    }
    Capture opened = source.open(tenure.bookmark(), tenure.resync());
    capture = opened;
    String origin = roster.plan().declaration().origin();
    Tenancy tenancy =
        new Tenancy(roster.plan().id(), tenure.lineage(), tenure.epoch(), origin, store, opened);
    EnumLabels.update(store.queries(), opened);
    Intake intake = new Intake(roster, tenancy, tenure);
    narrowed = intake.narrowsSource();
    store.transaction(
        () -> {
          roster.unsaved().markIfUnknown(tenure, opened, store);
          intake.run();
          if (tenure.bookmark() == null) {
            roster.unsaved().markIfStateIsLost(opened, store);
          }
        });
    if (tenure.resync()) {
      roster.members().forEach(member -> member.setGapAccepted(true));
    }
    return tenancy;
  }

  private boolean flow(Tenancy tenancy, List<LiveQuery> queries, Position until) {
    Set<String> flowing = new HashSet<>(Set.of(tenancy.source()));
    queries.forEach(query -> flowing.add(query.id()));
    roster
        .members()
        .forEach(
            each ->
                each.setRepeatable(!narrowed && flowing.containsAll(each.subscriber().feeds())));
    try (Flow next = new Flow(roster, tenancy, queries, until)) {
      flow = next;
      roster.unsaved().delivers(tenancy.epoch());
      return next.perform();
    } catch (Fault e) {
      if (e.code() == FailureCode.STREAM_UNREADABLE) {
        store.source().setGap(e.problem());
      }
      throw e;
    } finally {
      flow = null;
    }
  }
}
