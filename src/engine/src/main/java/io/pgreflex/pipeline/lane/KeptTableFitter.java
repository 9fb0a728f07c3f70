package io.pgreflex.pipeline.lane;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toSet;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.HeldRows;
import io.pgreflex.pipeline.KeptTables;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.ShapeFitter;
import io.pgreflex.pipeline.TableLayout;
import io.pgreflex.pipeline.read.TableRead;
import io.pgreflex.store.Backfills;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a reaction's tables fitted to their sources. A table that cannot be fitted is set aside, so
 * that the others flow: its changes are passed over, and it is read again once it fits.
 */
final class KeptTableFitter {
  // Each table takes a few of the server's locks until the transaction ends.
  private static final int AT_ONCE = 50;
  private static final Duration RETRY = Duration.ofSeconds(2);
  private static final Duration LOCK_PATIENCE = Duration.ofSeconds(10);
  // An attempt may rewrite a large table before it fails.
  private static final int REST = 10;
  private static final int SHOWN = 5;

  private final LaneContext context;
  private final RunContext run;
  private final Backfills requests;
  private final KeptTables kept;
  private final boolean refillable;
  private final List<TableLayout> layouts = new ArrayList<>();
  private final Map<Long, ShapeFitter> fitters = new HashMap<>();
  private final Map<Relation, Fault> setAside = new LinkedHashMap<>();
  private final Set<Relation> fittedForRead = new HashSet<>();
  private long retryAt;
  private @Nullable Long lockedSince;

  KeptTableFitter(LaneContext context, RunContext run, Backfills requests, KeptTables kept) {
    this.context = context;
    this.run = run;
    this.requests = requests;
    this.kept = kept;
    refillable = context.planned().isRefillable();
    List<String> leftOut = new ArrayList<>();
    boolean follows = context.planned().feeds().contains(run.source());
    for (TableLayout layout : follows ? run.capture().layouts() : List.<TableLayout>of()) {
      Relation table = named(layout.shape());
      kept.unfit(table);
      boolean takes = context.planned().reaction().takes(table);
      if (takes && refillable && layout.flaw() != null && !layout.listed()) {
        leftOut.add("It leaves out %s. %s".formatted(table.label(), layout.flaw().getMessage()));
      } else if (takes) {
        layouts.add(layout);
      }
    }
    context.status().remark(StringUtils.abbreviate(String.join(" ", leftOut), 2000));
  }

  /** Whether the table is left out for as long as this run lasts. */
  boolean leavesOut(Relation table) {
    return layouts.stream().noneMatch(layout -> layout.shape().isSameTable(table));
  }

  /** Whether the table takes changes. */
  boolean flows(Relation table) {
    return fitters.containsKey(table.tableKey());
  }

  /** Whether an event of a table that {@link #flows} has the columns that it needs. */
  boolean fits(Event event) {
    return requireNonNull(fitters.get(event.relation().tableKey())).fits(event);
  }

  boolean hasSetAside() {
    return !setAside.isEmpty();
  }

  KeptTables kept() {
    return kept;
  }

  /** The source's tables that the reaction keeps. */
  List<Relation> tables() {
    return layouts.stream().map(TableLayout::shape).toList();
  }

  /** Throws why the table is set aside, if it is. */
  HeldRows rowsOf(Relation table) {
    Fault trouble = setAside.get(table);
    if (trouble != null) {
      throw trouble;
    }
    return kept.rowsOf(named(table));
  }

  /** Fits those that need it. This may ask for their rows. */
  void fitAll() {
    Set<Long> asked = asked();
    fit(
        layout ->
            !setAside.containsKey(layout.shape())
                && (!kept.isFitted(named(layout.shape()))
                    || (asked.contains(layout.shape().tableKey())
                        && !fittedForRead.contains(layout.shape()))),
        asked);
  }

  /** Tries the tables that were set aside, if that is due. Returns whether one fits now. */
  boolean retry() {
    int before = setAside.size();
    if (before > 0 && context.clock().nanos() - retryAt > 0) {
      fit(layout -> setAside.containsKey(layout.shape()), asked());
    }
    return setAside.size() < before;
  }

  /** Called when a table has been read. One that was replaced may have its key only now. */
  void finished(TableRead read) {
    fittedForRead.remove(read.table());
    if (!read.isOrdered()) {
      kept.unfit(named(read.table()));
      fitAll();
    }
  }

  /** Has a table read again or, if it never is, marks the reaction. */
  void lacksRows(Relation table) {
    if (refillable) {
      requests.ask(List.of(table));
    } else {
      String cause =
          "Changes of %s could not be applied, as its key has changed.".formatted(table.label());
      run.store().missedChanges().mark(context.id(), run.source(), cause);
    }
  }

  private void fit(Predicate<TableLayout> due, Set<Long> asked) {
    long start = context.clock().nanos();
    List<TableLayout> all = layouts.stream().filter(due).toList();
    for (int from = 0; from < all.size(); from += AT_ONCE) {
      fitOrSetAside(all.subList(from, Math.min(all.size(), from + AT_ONCE)), asked);
    }
    lockedSince = null;
    retryAt =
        context.clock().nanos()
            + Math.max(RETRY.toNanos(), REST * context.clock().nanosSince(start));
    context
        .status()
        .setTrouble(
            setAside.values().stream().limit(SHOWN).reduce(KeptTableFitter::both).orElse(null));
  }

  private static Fault both(Fault first, Fault second) {
    return new Fault(first.code(), first.getMessage() + " " + second.problem(), second.remedy());
  }

  private void fitOrSetAside(List<TableLayout> some, Set<Long> asked) {
    try {
      fitTogether(some, asked);
    } catch (Fault e) {
      kept.disconnect();
      if (!refillable || !isOfTable(e)) {
        throw e;
      } else if (some.size() > 1) {
        some.forEach(layout -> fitOrSetAside(List.of(layout), asked));
      } else {
        setAside(some.get(0).shape(), e);
      }
    }
  }

  private void fitTogether(List<TableLayout> some, Set<Long> asked) {
    List<KeptTables.Wanted> wanted = new ArrayList<>();
    for (TableLayout layout : some) {
      if (refillable && layout.flaw() != null) {
        throw layout.flaw();
      }
      wanted.add(
          new KeptTables.Wanted(
              layout.of(named(layout.shape())),
              asked.contains(layout.shape().tableKey()),
              refillable));
    }
    // The rows are asked for first, as the target will not say a second time that it lacks them.
    kept.fit(
        wanted,
        run.capture()::definitions,
        lacking ->
            requests.ask(
                some.stream()
                    .map(TableLayout::shape)
                    .filter(table -> lacking.contains(named(table)))
                    .toList()));
    for (TableLayout layout : some) {
      Relation table = layout.shape();
      if (setAside.remove(table) != null) {
        lacksRows(table);
      }
      if (asked.contains(table.tableKey())) {
        fittedForRead.add(table);
      }
      fitters.put(table.tableKey(), new ShapeFitter(layout, !refillable));
    }
  }

  private void setAside(Relation table, Fault cause) {
    kept.unfit(named(table));
    fitters.remove(table.tableKey());
    context.status().counter().retried();
    if (setAside.put(table, cause.in("It cannot keep " + table.label())) == null) {
      lacksRows(table);
    }
  }

  /** Setting a table aside costs a read, so a lock on it is first waited for. */
  private boolean isOfTable(Fault failure) {
    if (failure.code() == FailureCode.LOCK_CONFLICT) {
      lockedSince = requireNonNullElseGet(lockedSince, context.clock()::nanos);
      return hasSetAside() || context.clock().hasElapsed(LOCK_PATIENCE, lockedSince);
    }
    return failure.kind() != Fault.Kind.OUTAGE && failure.kind() != Fault.Kind.STALE;
  }

  private Set<Long> asked() {
    return requests.all().values().stream()
        .filter(request -> request.state() != Backfills.State.DONE)
        .map(Backfills.Request::tableKey)
        .collect(toSet());
  }

  private Relation named(Relation table) {
    return context.reaction().names().of(table);
  }
}
