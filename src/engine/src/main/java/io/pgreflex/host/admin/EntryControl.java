package io.pgreflex.host.admin;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.EntryIds;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.PipelinePlanner;
import io.pgreflex.pipeline.Backoff;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.plan.FirstIds;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.SavedReactions;
import io.pgreflex.store.StateStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What an operator asks of a host, through the state store, so from any machine. */
final class EntryControl {
  private static final Duration LOOK = Duration.ofMillis(200);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final List<PipelinePlan> plans;

  EntryControl(HostConfig config) {
    this.plans = PipelinePlanner.of(config);
  }

  /**
   * @param id that of a source, a query or a reaction
   * @return what happened, for each source that it touches
   */
  List<String> setPaused(String id, boolean paused) {
    List<PipelinePlan> chosen =
        plans.stream().filter(plan -> pausable(plan).anyMatch(id::equals)).toList();
    if (chosen.isEmpty()) {
      throw EntryIds.unknown(
          "source, query or reaction", id, plans.stream().flatMap(EntryControl::pausable));
    }
    return ask(
        chosen,
        (plan, store) -> {
          boolean isSource = plan.reads().contains(id);
          store.pauses().set(isSource ? plan.id() : id, paused);
          if (isSource) {
            return "Source "
                + plan.id()
                + (paused
                    ? " is paused. Its changes wait in its database, where a slot keeps the WAL."
                    : " is resumed.");
          }
          boolean isQuery = plan.queries().stream().anyMatch(query -> query.id().equals(id));
          String effect =
              isQuery
                  ? " Its reactions' events go to their backlogs."
                  : " Its events go to its backlog.";
          return "%s %s is %s on source %s.%s"
              .formatted(
                  isQuery ? "Query" : "Reaction",
                  id,
                  paused ? "paused" : "resumed",
                  plan.id(),
                  paused ? effect : "");
        });
  }

  private static Stream<String> pausable(PipelinePlan plan) {
    return Stream.of(
            plan.reads().stream(),
            plan.queries().stream().map(QuerySettings::id),
            plan.reactions().stream().map(PlannedReaction::id))
        .flatMap(ids -> ids);
  }

  /** Repairs a source, with the queries that join it to others; or all of them if it is null. */
  List<String> resync(@Nullable String source) {
    List<PipelinePlan> chosen =
        plans.stream().filter(plan -> source == null || plan.reads().contains(source)).toList();
    if (chosen.isEmpty()) {
      // A renamed source's own messages call it by its first id.
      chosen =
          visit(
                  plans,
                  (plan, store) -> Optional.of(plan).filter(own -> wasCalled(source, plan, store)))
              .stream()
              .flatMap(Optional::stream)
              .toList();
    }
    if (chosen.isEmpty()) {
      throw EntryIds.unknown(
          "source", String.valueOf(source), plans.stream().flatMap(plan -> plan.reads().stream()));
    }
    return ask(
        unshared(chosen),
        (plan, store) -> {
          store.source().setResync(true);
          return outcome("Source " + plan.id(), store, () -> !store.source().isResyncAsked());
        });
  }

  List<String> startAfresh(String reaction) {
    return ask(
        unshared(following(reaction)),
        (plan, store) -> {
          requireKnown(store.reactions().askAfresh(reaction), reaction);
          return outcome(
              "Reaction " + reaction,
              store,
              () ->
                  store.reactions().all().values().stream()
                      .noneMatch(SavedReactions.Entry::afresh));
        });
  }

  /** Removes the mark that a reaction has missed changes. */
  List<String> acknowledge(String reaction) {
    return ask(
        following(reaction),
        (plan, store) ->
            (store.missedChanges().acknowledge(reaction)
                    ? "Reaction %s no longer shows that it missed changes of source %s."
                    : "Reaction %s has missed no changes of source %s.")
                .formatted(reaction, plan.id()));
  }

  /** Waits for a running host to do something. Returns false if it has not within a fair time. */
  static boolean await(BooleanSupplier done) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!done.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        return false;
      }
      Backoff.sleep(LOOK);
    }
    return true;
  }

  /** Works with the store of each plan that a host has ever run. */
  static <T> List<T> visit(List<PipelinePlan> plans, BiFunction<PipelinePlan, StateStore, T> work) {
    List<T> results = new ArrayList<>();
    for (PipelinePlan plan : plans) {
      plan.state()
          .find()
          .ifPresent(
              found -> {
                try (StateStore store = found) {
                  results.add(work.apply(plan, store));
                }
              });
    }
    return results;
  }

  static void requireReachable(List<PipelinePlan> plans) {
    if (!plans.isEmpty() && plans.stream().allMatch(plan -> plan.state().isNowhere())) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "Workers are reached through a state database, and the config has none.",
          "Give it state. Without it, each worker still has its own console, /q/health and /q/metrics.");
    }
  }

  private static List<String> ask(
      List<PipelinePlan> plans, BiFunction<PipelinePlan, StateStore, String> request) {
    requireReachable(plans);
    List<String> report = visit(plans, request);
    if (report.isEmpty()) {
      throw new Fault(Fault.Kind.SETUP, "No host has run this config yet.", "Start one first.");
    }
    return report;
  }

  private static boolean wasCalled(@Nullable String source, PipelinePlan plan, StateStore store) {
    return FirstIds.of(plan.id(), store.identities().entries()).sources().containsValue(source);
  }

  private static List<PipelinePlan> unshared(List<PipelinePlan> plans) {
    List<PipelinePlan> own = plans.stream().filter(plan -> plan.shared() == null).toList();
    if (own.isEmpty()) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "A source kafka or cloudevents has nothing to read again.",
          "Resync where the tables are read.");
    }
    return own;
  }

  private static String outcome(String subject, StateStore store, BooleanSupplier begun) {
    if (!store.lease().isHeld()) {
      return subject + " is resynced when a host next starts.";
    }
    return await(begun)
        ? subject + " is being resynced. `pgreflex status` shows the progress."
        : subject + " is resynced as soon as its host can. `pgreflex status` shows why it waits.";
  }

  private List<PipelinePlan> following(String reaction) {
    List<PipelinePlan> chosen =
        plans.stream()
            .filter(plan -> plan.reactions().stream().anyMatch(s -> s.id().equals(reaction)))
            .toList();
    if (chosen.isEmpty()) {
      throw EntryIds.unknown(
          "reaction",
          reaction,
          plans.stream().flatMap(p -> p.reactions().stream()).map(PlannedReaction::id));
    }
    return chosen;
  }

  private static void requireKnown(boolean known, String reaction) {
    if (!known) {
      throw new Fault(
          Fault.Kind.SETUP, "Reaction " + reaction + " has never run.", "Start the host first.");
    }
  }
}
