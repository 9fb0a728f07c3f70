package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.TableChange;
import io.pgreflex.pipeline.TableChange.Effect;
import io.pgreflex.store.Backfills;
import io.pgreflex.store.StateStore;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;

/** Makes up to one reaction for what has happened to its source's tables without events. */
record FollowerRepair(
    Capture capture, StateStore store, String source, String reaction, UUID lineage) {

  /** {@code followsLayouts} says that it renames and adds columns by itself. */
  void ofMirror(boolean followsLayouts) {
    store
        .backfills(lineage)
        .ask(
            tables(
                change ->
                    change.outdatesCopies() || !(followsLayouts || change.columns().isEmpty())));
  }

  /** An orphan may be a mirror, which its mark has refilled when it returns. */
  void ofOrphan(boolean backfills) {
    ofOther(
        backfills,
        change ->
            change.has(Effect.MISSED)
                || (backfills && change.outdatesCopies() && !change.has(Effect.NEW)));
  }

  /**
   * Gives a follower that backfills the new tables that it has never been given. It would get any
   * other's rows a second time, so for those it is marked.
   */
  void ofOther(boolean backfills, Predicate<TableChange> isMissed) {
    List<String> causes = new ArrayList<>();
    Map<Long, Backfills.Request> given = store.backfills(lineage).all();
    for (TableChange change : capture.changes()) {
      Relation table = change.table();
      Backfills.Request earlier = given.get(table.tableKey());
      if (isMissed.test(change)) {
        causes.add(change.cause());
      } else if (backfills && change.has(Effect.NEW) && earlier != null) {
        String unfinished =
            " Its backfill of %s was not finished, and `pgreflex backfill` sends the rows.";
        causes.add(
            "Rows of %s may have come or gone without events.".formatted(table.label())
                + (earlier.failure() == null ? "" : unfinished.formatted(table.label())));
      }
    }
    store
        .backfills(lineage)
        .ask(
            tables(
                change ->
                    backfills
                        && change.has(Effect.NEW)
                        && !given.containsKey(change.table().tableKey())));
    if (!causes.isEmpty()) {
      store
          .missedChanges()
          .mark(reaction, source, StringUtils.abbreviate(String.join(" ", causes), 1000));
    }
  }

  private List<Relation> tables(Predicate<TableChange> wanted) {
    return capture.changes().stream().filter(wanted).map(TableChange::table).toList();
  }
}
