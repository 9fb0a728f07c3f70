package io.pgreflex.source.postgres.continuity;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;
import static java.util.stream.Collectors.toMap;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.TableChange;
import io.pgreflex.pipeline.TableLayout;
import io.pgreflex.postgres.Pgoutput.RelationMessage;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Notices what happens to a source's tables without events, from the catalog and from the stream.
 * It only finds out that the run must end. The next start then tells the followers, in the
 * transaction that saves the new fingerprint. Any thread may use it.
 */
public final class TableWatch {
  private static final Logger LOG = Logger.getLogger(TableWatch.class);

  private final ResolvedScope resolved;
  private final List<TableChange> changes = new ArrayList<>();
  private final List<TableLayout> layouts = new ArrayList<>();
  private final Map<Integer, Relation> shapes = new HashMap<>();
  // The catalog that this run knows has all that was committed before this log position.
  private final long knownUntil;
  private ServerFingerprint fingerprint;
  private Map<Integer, SavedTable> byOid = Map.of();
  private @Nullable String json;

  /**
   * @param server a fingerprint with no tables yet
   * @param shapesOf reads the shapes of the tables
   */
  public TableWatch(
      ResolvedScope resolved,
      ServerFingerprint server,
      Baseline baseline,
      Position start,
      Function<List<TrackedTable>, Map<TrackedTable, Relation>> shapesOf) {
    this.resolved = resolved;
    knownUntil =
        Position.parse(resolved.control().row("SELECT pg_current_wal_insert_lsn()").text(0));
    List<TrackedTable> tables = resolved.tables();
    var found =
        new ScopeComparison(
            resolved, tables, baseline.saved(), baseline::wasUnpublished, start.lsn());
    // The stream is to explain these files, and has perhaps done so already.
    Map<Integer, Sighting> pending =
        new HashMap<>(baseline.saved() == null ? Map.of() : baseline.saved().sightings());
    pending.replaceAll((oid, seen) -> Sighting.ofTruncate(seen.truncatedBy()));
    fingerprint = server;
    update(server.with(found.entries, pending));
    shapesOf
        .apply(tables)
        .forEach(
            (table, shape) -> note(table, shape, found.drifts.get(table.table()), start.era()));
    if (baseline.saved() != null) {
      found.drifts.forEach(
          (table, drift) -> LOG.infof("Source %s: %s", resolved.source(), drift.cause(table)));
    }
  }

  /**
   * What the tables are compared with at a start.
   *
   * @param saved null if no earlier change was captured
   * @param unpublished the OIDs of the tables that were in no publication
   */
  public record Baseline(@Nullable ServerFingerprint saved, Set<Integer> unpublished) {
    public static final Baseline NONE = new Baseline(null, Set.of());

    boolean wasUnpublished(TrackedTable table) {
      return unpublished.contains(table.oid());
    }
  }

  public List<TableChange> changes() {
    return changes;
  }

  public List<TableLayout> layouts() {
    return layouts;
  }

  /** The table as it was at the start, or null if it was not tracked then. */
  public @Nullable Relation shapeOf(int oid) {
    return shapes.get(oid);
  }

  public synchronized ServerFingerprint fingerprint() {
    return fingerprint;
  }

  public synchronized String json() {
    json = requireNonNullElseGet(json, fingerprint::json);
    return json;
  }

  /**
   * Throws OUT_OF_DATE if a table differs. {@code streamed} says how far the stream has been read.
   */
  public void check(long streamed) {
    ServerFingerprint before = fingerprint();
    List<TrackedTable> tables = resolved.tables();
    var found = new ScopeComparison(resolved, tables, before, table -> false, streamed);
    found.drifts.forEach(
        (table, drift) -> {
          throw outOfDate(drift.cause(table));
        });
    for (TrackedTable table : tables) {
      if (!resolved.borrowed() && table.flaw() == null && table.member() == 0) {
        throw outOfDate("The table " + table.table() + " is not published yet.");
      }
    }
    ServerUptime uptime = ServerUptime.of(resolved.control(), before.timeline(), before.life());
    synchronized (this) {
      Map<Integer, Sighting> pending = new HashMap<>(fingerprint.sightings());
      pending
          .entrySet()
          .removeIf(seen -> seen.getValue().equals(before.sightings().get(seen.getKey())));
      update(before.with(found.entries, pending, uptime));
      before
          .sightings()
          .forEach(
              (oid, seen) -> {
                if (isAwaited(oid)) {
                  saw(oid, seen);
                }
              });
    }
  }

  /** Takes the shape that a table's next changes have. Throws OUT_OF_DATE if it is news. */
  public synchronized void sawShape(RelationMessage message, Relation shape, Commit commit) {
    Relation known = shapes.get(message.oid());
    if (commit.lsn() >= knownUntil && (known == null || !known.isReadLike(shape))) {
      throw outOfDate("The table " + shape.label() + " was made or altered.");
    }
    SavedTable saved = byOid.get(message.oid());
    if (known != null
        && saved != null
        && isNews(saved, commit)
        && (!known.isSameTable(shape)
            || (saved.updates() && !message.identityFull() && shape.key().isEmpty()))) {
      saw(message.oid(), Sighting.INCOMPLETE);
    }
  }

  /** Takes a value that its enum lacked at the start. Throws OUT_OF_DATE if it may be new. */
  public synchronized void sawUnknownLabel(int table, Relation shape, Commit commit) {
    if (commit.lsn() >= knownUntil) {
      throw outOfDate("An enum of " + shape.label() + " has another label.");
    }
    SavedTable saved = byOid.get(table);
    if (saved != null && isNews(saved, commit)) {
      saw(table, Sighting.INCOMPLETE);
    }
  }

  /** Takes the first change of a partition. */
  public void sawPartition(int table, int partition, Commit commit) {
    boolean asMade = LeafComparison.mayHaveMade(resolved.control(), commit.xid(), partition);
    synchronized (this) {
      SavedTable saved = byOid.get(table);
      if (saved == null || !isNews(saved, commit)) {
        return;
      }
      if (!saved.partitions().contains(partition)) {
        saw(table, Sighting.ofPartition(partition));
      }
      if (asMade) {
        saw(table, Sighting.FILLED_AS_MADE);
      }
    }
  }

  public synchronized void sawTruncate(int table, Commit commit) {
    SavedTable saved = byOid.get(table);
    if (saved != null && !saved.files().isEmpty()) {
      saw(table, Sighting.ofTruncate(commit.xid()));
    }
  }

  private void note(TrackedTable table, Relation shape, @Nullable TableDrift drift, long era) {
    SavedTable.Details details = requireNonNull(requireNonNull(byOid.get(table.oid())).details());
    List<CatalogTable.Column> columns = details.definition().streamed();
    if (!columns.stream().map(CatalogTable.Column::name).toList().equals(shape.columnNames())) {
      throw table.changedMeanwhile();
    }
    shapes.put(table.oid(), shape);
    layouts.add(
        new TableLayout(
            shape,
            era + " " + table.oid(),
            columns.stream().map(CatalogTable.Column::number).toList(),
            details.history().initial(),
            new Position(era, details.history().floor(), 0),
            table.incompleteness().orElse(null),
            resolved.scope().listed().containsKey(table.table())));
    if (drift != null) {
      changes.add(new TableChange(shape, drift.effects, drift.columns, drift.cause(table.table())));
    }
  }

  private boolean isAwaited(int oid) {
    SavedTable saved = byOid.get(oid);
    return saved != null && requireNonNull(saved.details()).history().awaited() != null;
  }

  private static boolean isNews(SavedTable saved, Commit commit) {
    return commit.lsn() >= requireNonNull(saved.details()).history().missedAt();
  }

  private void saw(int oid, Sighting seen) {
    Map<Integer, Sighting> all = new TreeMap<>(fingerprint.sightings());
    all.merge(oid, seen, Sighting::and);
    fingerprint = fingerprint.with(fingerprint.tables(), all);
    json = null;
  }

  private void update(ServerFingerprint next) {
    json = next.equals(fingerprint) ? json : null;
    fingerprint = next;
    byOid =
        next.tables().stream()
            .filter(table -> !table.isMissing())
            .collect(toMap(SavedTable::oid, table -> table));
  }

  private static Fault outOfDate(String cause) {
    return new Fault(FailureCode.OUT_OF_DATE, cause, "");
  }
}
