package io.pgreflex.host.admin;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.store.Backfills;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * A table or a query whose rows a reaction could be sent again.
 *
 * @param unreadable why the source's role cannot read it; null if it can
 * @param unfinished whether an earlier backfill of it is still due, or paused
 */
record BackfillTable(
    PipelinePlan plan,
    PlannedReaction reaction,
    Source source,
    Relation shape,
    @Nullable Fault unreadable,
    boolean unfinished) {

  /** All that the reaction follows in one pipeline. */
  static List<BackfillTable> of(PipelinePlan plan, StateStore store, String id) {
    Map<Long, Backfills.Request> requests = BackfillAdmin.backfills(store, id).all();
    PlannedReaction reaction =
        plan.reactions().stream().filter(each -> each.id().equals(id)).findAny().orElseThrow();
    Source source = plan.source().apply(store);
    List<BackfillTable> tables = new ArrayList<>();
    BiConsumer<Relation, @Nullable Fault> add =
        (shape, unreadable) -> {
          Backfills.Request earlier = requests.get(shape.tableKey());
          boolean unfinished = earlier != null && earlier.state() != Backfills.State.DONE;
          tables.add(new BackfillTable(plan, reaction, source, shape, unreadable, unfinished));
        };
    if (reaction.feeds().contains(plan.id())) {
      source.describe().tables().stream()
          .filter(table -> reaction.reaction().takes(table.shape()))
          .forEach(table -> add.accept(table.shape(), table.unreadable()));
    }
    plan.queries().stream()
        .filter(query -> reaction.feeds().contains(query.id()))
        .forEach(query -> add.accept(Relation.ofQuery(query.id(), List.of()), null));
    return tables;
  }

  String label() {
    return shape.label();
  }

  /** Throws why a backfill of it cannot be asked for now. */
  void check(@Nullable String where) {
    if (unfinished) {
      throw Fault.setup(
          "Reaction %s has an unfinished backfill of %s.".formatted(reaction.id(), label()),
          "Wait for it, or end it with `pgreflex backfill %s --cancel`.".formatted(reaction.id()));
    }
    if (unreadable != null) {
      throw unreadable;
    }
    if (where != null) {
      checkCondition(where);
    }
  }

  private void checkCondition(String where) {
    if (shape.isQuery()) {
      throw Fault.config(
          "A condition cannot be applied to the result of the query " + label() + ".",
          "Leave out --where, or choose only tables with --table.");
    }
    if (reaction.mirrors() && shape.key().isEmpty()) {
      throw Fault.config(
          "%s has no key, so reaction %s cannot tell which of its rows a part of the table replaces."
              .formatted(label(), reaction.id()),
          "Leave out --where, or give the table a primary key.");
    }
    try {
      source.checkCondition(shape, where);
    } catch (Fault refusal) {
      // The server reports a parameter such as $1 as a violation of the protocol.
      throw refusal.kind() == Fault.Kind.OUTAGE && !refusal.sqlState().equals("08P01")
          ? refusal
          : Fault.config(
              "The condition is not accepted for " + label() + ": " + refusal.problem(),
              "Write one boolean expression over the table's columns, with the schema of anything that is not built in. Choose the tables with --table.");
    }
  }
}
