package io.pgreflex.host.admin;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.store.Backfills;
import io.pgreflex.store.Backfills.Request;
import io.pgreflex.store.Backfills.State;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** Starts, pauses, cancels and reports on one reaction's backfills, through its state stores. */
public final class BackfillAdmin {
  /**
   * The latest backfill of one table, or of a query's result.
   *
   * @param state due, paused or done. One that was cancelled or has failed is done
   * @param onDemand whether an operator asked for it
   * @param rowsExpected the server's estimate; 0 if there is none yet
   * @param failure why it ended before its last row; null if it did not
   */
  public record TableProgress(
      String source,
      String table,
      String state,
      boolean onDemand,
      @Nullable String where,
      long rowsRead,
      long rowsExpected,
      @Nullable String failure) {}

  /**
   * @param report what was done, in sentences
   * @param tables the labels of the tables and queries that it concerns
   */
  public record Outcome(List<String> report, List<String> tables, boolean hostRuns) {}

  /** A request, and the pipeline in whose store it is. */
  private record Saved(PipelinePlan plan, Request request) {}

  private final PipelineStores stores;
  private final String reaction;
  private final TableChoice choice;

  BackfillAdmin(HostConfig config, String reaction, List<String> tables) {
    this.stores =
        PipelineStores.of(config)
            .having("reaction", reaction, EntryControl::reactions)
            .where(plan -> plan.shared() == null);
    this.reaction = reaction;
    this.choice = new TableChoice(tables);
  }

  /** Asks for the rows that meet the condition, or for all. If one table is refused, all are. */
  public Outcome start(@Nullable String where) {
    List<BackfillTable> all = collect((plan, store) -> BackfillTable.of(plan, store, reaction));
    if (all.isEmpty()) {
      throw Fault.config(
          "Reaction " + reaction + " follows no table and no query, so there are no rows to send.",
          "Backfill a reaction of a postgres source or of a query. For an outbox, see `pgreflex replay`.");
    }
    Set<String> labels =
        choice.among(
            all.stream().map(BackfillTable::label).toList(),
            "Reaction " + reaction + " follows no table or query %s.");
    List<BackfillTable> chosen = all.stream().filter(it -> labels.contains(it.label())).toList();
    chosen.forEach(table -> table.check(where));
    stores.forEach(
        (plan, store) -> {
          var own = chosen.stream().filter(table -> table.plan().id().equals(plan.id()));
          List<Relation> shapes = own.map(BackfillTable::shape).toList();
          store.transaction(() -> backfills(store, reaction).askOnDemand(shapes, where));
        });
    return due(List.copyOf(labels), "is asked for", "starts");
  }

  public Outcome resume() {
    List<String> labels = setState(unfinished(), State.DUE);
    return labels.isEmpty()
        ? new Outcome(nothingToDo(), labels, false)
        : due(labels, "is resumed", "goes on");
  }

  /** The reaction's changes go on flowing. */
  public List<String> pause() {
    return report(setState(unfinished(), State.PAUSED), "is paused");
  }

  /**
   * Asks first if that leaves the reaction without rows that it is meant to have, and then marks it
   * as having missed changes. Empty if the operator did not agree.
   */
  public Optional<List<String>> cancel(Confirmation confirmation) {
    List<Saved> unfinished = unfinished();
    String loss =
        "the rest of the automatic backfill of %s, so that reaction %s has missed changes";
    List<String> losses =
        unfinished.stream()
            .filter(saved -> !saved.request.onDemand())
            .map(saved -> loss.formatted(saved.request.label(), reaction))
            .toList();
    if (!losses.isEmpty() && !confirmation.ask().test(losses)) {
      return Optional.empty();
    }
    return Optional.of(report(setState(unfinished, State.DONE), "is cancelled"));
  }

  public List<TableProgress> progress() {
    return chosen().stream().map(BackfillAdmin::progressOf).toList();
  }

  static Backfills backfills(StateStore store, String reaction) {
    return store.backfills(EntryControl.saved(store, reaction).lineage());
  }

  private List<Saved> chosen() {
    List<Saved> all =
        collect(
            (plan, store) ->
                backfills(store, reaction).all().values().stream()
                    .map(request -> new Saved(plan, request))
                    .toList());
    Set<String> labels =
        choice.among(
            all.stream().map(saved -> saved.request.label()).toList(),
            "Reaction " + reaction + " has had no backfill of %s.");
    return all.stream().filter(saved -> labels.contains(saved.request.label())).toList();
  }

  private List<Saved> unfinished() {
    return chosen().stream().filter(saved -> saved.request.state() != State.DONE).toList();
  }

  /** Returns the labels of those that had not finished in the meantime. */
  private List<String> setState(List<Saved> requests, State state) {
    Set<String> labels = new LinkedHashSet<>();
    stores.forEach(
        (plan, store) ->
            store.transaction(
                () ->
                    requests.stream()
                        .filter(saved -> saved.plan.id().equals(plan.id()))
                        .filter(saved -> setState(store, saved, state))
                        .forEach(saved -> labels.add(saved.request.label()))));
    return List.copyOf(labels);
  }

  private boolean setState(StateStore store, Saved saved, State state) {
    Backfills backfills = backfills(store, reaction);
    Request now = backfills.all().get(saved.request.tableKey());
    if (now == null || now.number() != saved.request.number() || now.state() == State.DONE) {
      return false;
    }
    if (state == State.DONE) {
      backfills.abort(now, "It was cancelled.");
    } else {
      backfills.set(now, state);
    }
    if (state == State.DONE && !now.onDemand()) {
      String label = now.label();
      boolean isQuery = saved.plan.queries().stream().anyMatch(query -> query.id().equals(label));
      String cause =
          "Its backfill of %s was cancelled, and `pgreflex backfill %s` sends the rows."
              .formatted(label, reaction);
      store.missedChanges().mark(reaction, isQuery ? label : saved.plan.id(), cause);
    }
    return true;
  }

  private <T> List<T> collect(BiFunction<PipelinePlan, StateStore, List<T>> work) {
    List<List<T>> results = stores.map(work);
    if (results.size() < stores.plans().size()) {
      throw EntryControl.neverRan(reaction);
    }
    return results.stream().flatMap(List::stream).toList();
  }

  private Outcome due(List<String> labels, String predicate, String next) {
    boolean hostRuns = stores.map((plan, store) -> store.lease().isHeld()).contains(true);
    List<String> report = new ArrayList<>(report(labels, predicate));
    report.add(
        hostRuns
            ? "`pgreflex status` shows the progress."
            : "No host is running, so it " + next + " with the next one.");
    if (stores.map((plan, store) -> EntryControl.saved(store, reaction).paused()).contains(true)) {
      report.add(
          "The reaction is paused, so nothing is read until `pgreflex resume " + reaction + "`.");
    }
    return new Outcome(report, labels, hostRuns);
  }

  private List<String> report(List<String> labels, String predicate) {
    String done = "The backfill of %s for reaction %s %s.";
    return labels.isEmpty()
        ? nothingToDo()
        : List.of(done.formatted(String.join(", ", labels), reaction, predicate));
  }

  private List<String> nothingToDo() {
    return List.of(
        "Reaction "
            + reaction
            + " has no unfinished backfill"
            + (choice.names().isEmpty() ? "." : " of " + String.join(", ", choice.names()) + "."));
  }

  private static TableProgress progressOf(Saved saved) {
    Request request = saved.request;
    return new TableProgress(
        saved.plan.id(),
        request.label(),
        request.state().name().toLowerCase(Locale.ROOT),
        request.onDemand(),
        request.where(),
        request.rowsRead(),
        request.rowsExpected(),
        request.failure());
  }
}
