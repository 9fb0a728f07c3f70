package io.pgreflex.host.admin;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.plan.FirstIds;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.store.SavedReactions.Entry;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Pauses, resumes and resyncs entries. Each method returns a sentence for each pipeline. */
record EntryControl(PipelineStores all) {
  EntryControl(HostConfig config) {
    this(PipelineStores.of(config));
  }

  List<String> setPaused(String id, boolean paused) {
    return ask(
        all.having("source, query or reaction", id, EntryControl::pausable),
        (plan, store) -> setPaused(plan, store, id, paused));
  }

  /** Resyncs a source, with the queries that join it to others; or all sources if it is null. */
  List<String> resync(@Nullable String source) {
    return ask(
        unshared(source == null && !all.plans().isEmpty() ? all : reading(String.valueOf(source))),
        (plan, store) -> {
          store.source().setResync(true);
          return outcome("Source " + plan.id(), store, () -> !store.source().isResyncAsked());
        });
  }

  /** Empty if the operator did not agree. */
  Optional<List<String>> startAfresh(String reaction, Confirmation confirmation) {
    PipelineStores stores = unshared(all.having("reaction", reaction, EntryControl::reactions));
    if (!confirmation.ask().test(ask(stores, (plan, store) -> savedState(plan, store, reaction)))) {
      return Optional.empty();
    }
    return Optional.of(ask(stores, (plan, store) -> startAfresh(store, reaction)));
  }

  List<String> acknowledge(String reaction) {
    return ask(
        all.having("reaction", reaction, EntryControl::reactions),
        (plan, store) ->
            (store.missedChanges().acknowledge(reaction)
                    ? "Reaction %s no longer shows that it missed changes of source %s."
                    : "Reaction %s has missed no changes of source %s.")
                .formatted(reaction, plan.id()));
  }

  static Fault neverRan(String reaction) {
    return Fault.setup("Reaction " + reaction + " has never run.", "Start the host first.");
  }

  /** Describes what a reaction loses when its saved state is removed. */
  static String describeState(String reaction, String source, long backlogged, long deadLetters) {
    return "the checkpoint of the reaction %s on %s, with %d events in its backlog and %d dead letters"
        .formatted(reaction, source, backlogged, deadLetters);
  }

  static Entry saved(StateStore store, String reaction) {
    Entry entry = store.reactions().all().get(reaction);
    if (entry == null) {
      throw neverRan(reaction);
    }
    return entry;
  }

  private static String savedState(PipelinePlan plan, StateStore store, String reaction) {
    long backlogged = store.backlog(saved(store, reaction).lineage()).extent().events();
    return describeState(reaction, plan.id(), backlogged, DeadLetterAdmin.count(store, reaction));
  }

  private static String startAfresh(StateStore store, String reaction) {
    if (!store.reactions().askAfresh(reaction)) {
      throw neverRan(reaction);
    }
    BooleanSupplier begun =
        () -> store.reactions().all().values().stream().noneMatch(Entry::afresh);
    return outcome("Reaction " + reaction, store, begun);
  }

  private static String setPaused(PipelinePlan plan, StateStore store, String id, boolean paused) {
    boolean isSource = plan.reads().contains(id);
    store.pauses().set(isSource ? plan.id() : id, paused);
    String state = paused ? "paused" : "resumed";
    if (isSource) {
      String effect = " Its changes wait in its database, where a slot keeps the WAL.";
      return "Source %s is %s.%s".formatted(plan.id(), state, paused ? effect : "");
    }
    boolean isQuery = reactions(plan).noneMatch(id::equals);
    String effect =
        isQuery ? " Its reactions' events go to their backlogs." : " Its events go to its backlog.";
    return "%s %s is %s on source %s.%s"
        .formatted(isQuery ? "Query" : "Reaction", id, state, plan.id(), paused ? effect : "");
  }

  /** Also by the first id of a renamed source, which is what its own messages call it. */
  private PipelineStores reading(String source) {
    List<PipelinePlan> renamed = new ArrayList<>();
    if (all.plans().stream().noneMatch(plan -> plan.reads().contains(source))) {
      all.forEach(
          (plan, store) -> {
            FirstIds ids = FirstIds.of(plan.id(), store.identities().entries());
            if (ids.sources().containsValue(source)) {
              renamed.add(plan);
            }
          });
    }
    return renamed.isEmpty()
        ? all.having("source", source, plan -> plan.reads().stream())
        : new PipelineStores(renamed);
  }

  private static List<String> ask(
      PipelineStores stores, BiFunction<PipelinePlan, StateStore, String> request) {
    List<String> report = stores.requireReachable().map(request);
    if (report.isEmpty()) {
      throw Fault.setup("No host has run this config yet.", "Start one first.");
    }
    return report;
  }

  private static PipelineStores unshared(PipelineStores stores) {
    PipelineStores unshared = stores.where(plan -> plan.shared() == null);
    if (unshared.plans().isEmpty()) {
      throw Fault.config(
          "A source kafka or cloudevents has nothing to read again.",
          "Resync where the tables are read.");
    }
    return unshared;
  }

  private static String outcome(String subject, StateStore store, BooleanSupplier begun) {
    if (!store.lease().isHeld()) {
      return subject + " is resynced when a host next starts.";
    }
    return PipelineStores.await(begun)
        ? subject + " is being resynced. `pgreflex status` shows the progress."
        : subject + " is resynced as soon as its host can. `pgreflex status` shows why it waits.";
  }

  private static Stream<String> pausable(PipelinePlan plan) {
    return Stream.concat(plan.reads().stream(), plan.entryIds().stream());
  }

  static Stream<String> reactions(PipelinePlan plan) {
    return plan.reactions().stream().map(PlannedReaction::id);
  }
}
