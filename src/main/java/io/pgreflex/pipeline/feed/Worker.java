package io.pgreflex.pipeline.feed;

import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.Consignment;
import io.pgreflex.pipeline.Crew;
import io.pgreflex.pipeline.Depot;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.pipeline.Vitals;
import io.pgreflex.pipeline.lane.Dispatcher;
import io.pgreflex.pipeline.lane.Reporter;
import io.pgreflex.store.Address;
import io.pgreflex.store.Lease;
import io.pgreflex.store.Store;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * What a {@link Run} is to a source with a position, for a shared one. Every host delivers. The one
 * that holds the lease also posts the status, replays dead letters and tells the error handlers.
 */
final class Worker implements Depot {
  private static final Duration LOOK = Duration.ofSeconds(1);

  private final Roster roster;
  private final @Nullable Store store;
  private final BooleanSupplier stopping;
  private final Dispatcher dispatcher;
  private volatile boolean leads;

  private Worker(Roster roster, @Nullable Store store, BooleanSupplier stopping) {
    this.roster = roster;
    this.store = store;
    this.stopping = stopping;
    this.dispatcher = new Dispatcher(roster.plan().id(), roster.members(), store, () -> leads);
  }

  /** Returns once it is stopping and the source has drained, or throws what went wrong. */
  static void run(Roster roster, SharedSource source, BooleanSupplier stopping) {
    Address state = roster.plan().state();
    try (Store store = state.isNowhere() ? null : state.open();
        Crew crew = new Crew(roster.plan().id())) {
      Worker worker = new Worker(roster, store, stopping);
      if (store != null) {
        worker.enrol(store);
        crew.start("lease", () -> worker.lead(store, crew));
      }
      crew.start("delivery", worker.dispatcher);
      crew.start(
          "reader",
          () -> {
            source.serve(worker);
            crew.finish();
          });
      crew.await();
    }
  }

  @Override
  public void submit(Consignment consignment) {
    vitals().meter().count(consignment.rest());
    vitals().meter().time(consignment.rest());
    dispatcher.submit(consignment);
  }

  @Override
  public boolean canPark() {
    return store != null;
  }

  @Override
  public void missedChanges(String cause) {
    if (store != null) {
      store.missedChanges().markAll(cause);
    } else {
      roster.members().forEach(member -> member.vitals().error("It has missed changes. " + cause));
    }
  }

  @Override
  public Map<String, String> savedPositions() {
    return requireNonNull(store).sharedPositions().all();
  }

  @Override
  public void savePositions(Map<String, String> positions, boolean replace) {
    requireNonNull(store).sharedPositions().save(positions, replace);
  }

  @Override
  public boolean isStopping() {
    return stopping.getAsBoolean();
  }

  @Override
  public void running() {
    vitals().set(dispatcher.isPaused() ? Vitals.State.PAUSED : Vitals.State.RUNNING);
    roster.started();
  }

  @Override
  public Vitals vitals() {
    return roster.source();
  }

  private void enrol(Store state) {
    // This waits until the plan is known to be current, so that no reaction is left out.
    var unused = roster.plan().source().apply(state);
    if (state.source().takeOver().bookmark() != null) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "The state database holds the position of another source with this id.",
          "Give this source another id.");
    }
    Reconciler reconciler = new Reconciler(roster.plan(), state);
    roster.plan().subscribers().forEach(each -> state.reactions().follow(each.id(), each.feeds()));
    reconciler.recordShared();
  }

  private void lead(Store state, Crew crew) {
    Lease lease = state.lease();
    while (!lease.tryAcquire()) {
      lease.evictIfSilent();
      Backoff.sleep(LOOK);
    }
    leads = true;
    crew.every(LOOK, "renewal", lease::renew);
    crew.every(LOOK, "status", new StatusPost(roster, state.statusBoard()));
    for (Subscriber owner : roster.plan().subscribers()) {
      Subscriber handler = owner.errorHandler();
      if (handler != null) {
        crew.start(
            "errors",
            new Reporter(
                handler, roster.errorHandler(handler.id()), owner.id(), roster.plan().id(), state));
      }
    }
  }
}
