package io.pgreflex.pipeline.feed;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.TableChange;
import io.pgreflex.pipeline.query.SavedReads;
import io.pgreflex.pipeline.read.ReadProgress;
import io.pgreflex.query.Query;
import io.pgreflex.query.QueryCompatibility;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.SavedQueries;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Has a saved query read again those of its tables that have changed without events. */
record QueryRepair(
    Capture capture, SavedQueries saved, SavedQueries.Entry entry, QuerySettings settings) {

  /** Returns false if that would not be enough, so that it must be compiled anew. */
  boolean ask() {
    Query query;
    try {
      query = Query.restore(entry.id(), entry.definition(), null);
    } catch (Fault itsOwn) {
      // Loading it fails in the same way, and stops only this query.
      return false;
    }
    List<TableChange> changes =
        capture.changes().stream().filter(change -> query.reads(change.table())).toList();
    List<Relation> lacking =
        changes.stream()
            .filter(
                change ->
                    change.has(TableChange.Effect.ROWS)
                        || query.keepsAny(change.table(), change.columns()))
            .map(TableChange::table)
            .toList();
    SavedReads reads = SavedReads.parse(entry.reads()).with(lacking, ReadProgress.COMPARING);
    boolean suffices =
        stillFits(query, !changes.isEmpty())
            && (lacking.isEmpty() || settings.readsTables())
            && lacking.stream().noneMatch(query::keepsOnlySums)
            && reads.tables().stream().allMatch(read -> isReadable(read, query));
    if (suffices && !lacking.isEmpty()) {
      saved.saveReads(entry.id(), reads.json());
    }
    return suffices;
  }

  /** Compiles a query over a run's tables, or throws why its result could not be right. */
  static Query compile(QuerySettings settings, Capture capture, @Nullable Query earlier) {
    Query query = Query.compile(settings, capture.tables(), capture.foreignKeys(), earlier);
    flawOf(query, settings, capture)
        .ifPresent(
            flaw -> {
              throw flaw;
            });
    return query;
  }

  private boolean stillFits(Query query, boolean changed) {
    try {
      return QueryCompatibility.of(query, capture.tables()) == QueryCompatibility.COMPATIBLE
          && flawOf(query, settings, capture).isEmpty()
          && query.tables().stream()
              .allMatch(table -> capture.tables().stream().anyMatch(table::isSameTable))
          && (!changed || query.hasSamePlanAs(compile(settings, capture, null)));
    } catch (Fault misfit) {
      if (misfit.kind() != Fault.Kind.CONFIG) {
        throw misfit;
      }
      return false;
    }
  }

  private static Optional<Fault> flawOf(Query query, QuerySettings settings, Capture capture) {
    return capture.layouts().stream()
        .filter(layout -> settings.readsTables() && query.reads(layout.shape()))
        .flatMap(layout -> Stream.ofNullable(layout.flaw()))
        .findFirst();
  }

  /** Only a query that is being filled can take the rows of a table that has no order. */
  private boolean isReadable(SavedReads.Table read, Query query) {
    List<String> key =
        query.tables().stream().filter(read::names).findAny().orElseThrow().keyNames();
    return capture.tables().stream()
        .filter(table -> read.names(table) && table.keyNames().equals(key))
        .anyMatch(table -> entry.filling() || !capture.reader().order(table).isEmpty());
  }
}
