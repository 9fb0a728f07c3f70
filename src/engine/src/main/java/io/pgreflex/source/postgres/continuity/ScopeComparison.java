package io.pgreflex.source.postgres.continuity;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Position;
import io.pgreflex.pipeline.TableChange.Effect;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.postgres.ResultRow;
import io.pgreflex.postgres.TableName;
import io.pgreflex.source.postgres.continuity.SavedTable.History;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/** Compares the tables that the catalog has now with those of a fingerprint. */
final class ScopeComparison {
  // SET SCHEMA alters the table's dependency on its schema, and SET LOGGED gives it another file.
  private static final String BROUGHT_ROWS =
      """
      SELECT FROM pg_class c WHERE oid = (%d)::oid AND NOT (relfilenode IN (0, oid) AND EXISTS (
        SELECT FROM pg_depend d JOIN pg_attribute system ON attrelid = objid AND attnum = -1
        WHERE classid = 'pg_class'::regclass AND objid = c.oid AND refclassid = 'pg_namespace'::regclass
          AND d.xmin = system.xmin AND d.cmin = system.cmin))""";
  // Only a leaf has the value, and it is converted as those of the rows are.
  private static final String INITIAL =
      """
      SELECT a.attnum, encode(convert_to(array_to_string(leaf.attmissingval, ','), current_setting('server_encoding')), 'hex')
      FROM pg_attribute a JOIN pg_attribute leaf USING (attname)
      WHERE a.attrelid = (%1$d)::oid AND a.attnum = ANY ('{%2$s}') AND leaf.atthasmissing
        AND leaf.attrelid = ANY (a.attrelid || '{%3$s}'::oid[])""";

  /** The entries of the next fingerprint. */
  final List<SavedTable> entries = new ArrayList<>();

  /** The tables that differ. */
  final Map<TableName, TableDrift> drifts = new LinkedHashMap<>();

  /** A log position after the catalog was read. */
  final long lsn;

  private final ResolvedScope resolved;
  private final ControlConnection control;
  private final CaptureScope scope;
  private final @Nullable ServerFingerprint saved;
  private final Predicate<TrackedTable> wasUnpublished;
  private final long streamed;

  /**
   * @param saved null if no change before now was captured
   * @param wasUnpublished whether a table was in no publication before those were brought up to
   *     date
   */
  ScopeComparison(
      ResolvedScope resolved,
      List<TrackedTable> tables,
      @Nullable ServerFingerprint saved,
      Predicate<TrackedTable> wasUnpublished,
      long streamed) {
    this.resolved = resolved;
    this.saved = saved;
    this.wasUnpublished = wasUnpublished;
    this.streamed = streamed;
    control = resolved.control();
    scope = resolved.scope();
    Map<Integer, CatalogTable> catalog = CatalogTable.of(control, tables);
    lsn = Position.parse(control.row("SELECT pg_current_wal_lsn()").text(0));
    Map<TableName, SavedTable> earlier = new LinkedHashMap<>();
    (saved == null ? List.<SavedTable>of() : saved.tables())
        .forEach(table -> earlier.put(table.name(), table));
    for (TrackedTable table : tables) {
      CatalogTable now = catalog.get(table.oid());
      if (now == null) {
        throw table.changedMeanwhile();
      }
      compare(earlier.remove(table.table()), table, now);
    }
    earlier.values().stream().filter(table -> scope.contains(table.name())).forEach(this::gone);
  }

  private void gone(SavedTable before) {
    if (scope.listed().containsKey(before.name())) {
      entries.add(SavedTable.missing(before.name()));
    }
    if (!before.isMissing()) {
      TableDrift drift = new TableDrift();
      drift.found("was dropped, renamed or removed from the publication");
      drifts.put(before.name(), drift);
    }
  }

  private void compare(@Nullable SavedTable before, TrackedTable table, CatalogTable now) {
    TableDrift drift = new TableDrift();
    History history = new History(Map.of(), lsn, lsn, null);
    SavedTable present = SavedTable.of(scope, table, now, history);
    if (before == null) {
      history = entered(table, drift) ? history : new History(Map.of(), lsn, 0, null);
    } else if (before.oid() != table.oid()) {
      drift.found("was replaced by another of its name", Effect.ROWS, Effect.MISSED);
    } else {
      compareCapture(before, present, table, drift);
      if (before.details() != null) {
        CatalogTable.Definition old = before.details().definition();
        boolean hasNewFile =
            old.file() != now.definition().file()
                || !LeafComparison.replaced(before, now).isEmpty();
        new ColumnComparison(
                old,
                now.definition(),
                hasNewFile,
                column -> now.hasAlteredType(control, column),
                drift)
            .run();
      }
      new LeafComparison(control, before, now, seen(table), streamed, lsn, drift).run();
      history =
          before.details() == null ? history : next(before.details().history(), table, now, drift);
    }
    if (drift.reordered) {
      drift.effects.add(Effect.VALUES);
    }
    boolean awaits = drift.awaited != null && !drift.effects.contains(Effect.MISSED);
    if (drift.awaited != null && !awaits) {
      // What has given all the leaves new files may have been a TRUNCATE as well.
      drift.effects.add(Effect.ROWS);
    }
    SavedTable entry =
        SavedTable.of(scope, table, now, history.awaiting(awaits ? drift.awaited : null));
    entries.add(awaits ? entry.withFilesOf(requireNonNull(before)) : entry);
    if (!drift.isEmpty()) {
      drifts.put(table.table(), drift);
    }
  }

  /** Returns false for a table that was made within the scope, so that the stream has its rows. */
  private boolean entered(TrackedTable table, TableDrift drift) {
    boolean chosen =
        saved == null || !isSameScope() || (resolved.borrowed() && table.member() != 0);
    boolean broughtRows =
        chosen
            || requireNonNull(saved).tables().stream()
                .anyMatch(renamed -> renamed.oid() == table.oid())
            || !control.query(BROUGHT_ROWS.formatted(table.oid())).isEmpty();
    if (broughtRows) {
      drift.found("is now tracked", Effect.NEW, Effect.ROWS);
    } else {
      drift.found("is new", Effect.ROWS);
    }
    return broughtRows;
  }

  private void compareCapture(
      SavedTable before, SavedTable now, TrackedTable table, TableDrift drift) {
    String flaw = requireNonNull(now.details()).flaw();
    if (!now.scope().equals(before.scope())) {
      drift.reordered = true;
      drift.found(
          "is now captured with other rows, columns or operations", Effect.NEW, Effect.ROWS);
    } else if (before.updates() != now.updates()) {
      drift.reordered = true;
      drift.found(
          now.updates() ? "gained a replica identity" : "lost its replica identity",
          Effect.ROWS,
          Effect.MISSED);
    } else if (before.member() != 0
        && (isSameScope() ? now.member() != before.member() : wasUnpublished.test(table))) {
      drift.found("was out of its publication for a time", Effect.ROWS, Effect.MISSED);
    } else if (seen(table).incomplete()) {
      drift.found(
          "had another name, another label or no replica identity for a time",
          Effect.ROWS,
          Effect.MISSED);
    } else if (before.details() != null && before.details().flaw().isEmpty() != flaw.isEmpty()) {
      drift.found(
          flaw.isEmpty() ? "can be captured whole again" : "cannot be captured whole",
          Effect.ROWS,
          Effect.MISSED);
    }
  }

  private History next(History last, TrackedTable table, CatalogTable now, TableDrift drift) {
    Map<Integer, String> initial = new TreeMap<>(drift.reordered ? Map.of() : last.initial());
    Map<Integer, String> gained =
        drift.added.isEmpty() ? Map.of() : initialValues(table, now, drift.added);
    if (!gained.isEmpty()) {
      initial.putAll(gained);
      drift.found("filled its rows from a default", Effect.MISSED);
    }
    return new History(
        initial,
        drift.reordered ? lsn : last.floor(),
        drift.effects.contains(Effect.MISSED) && drift.effects.contains(Effect.ROWS)
            ? lsn
            : last.missedAt(),
        null);
  }

  private Map<Integer, String> initialValues(
      TrackedTable table, CatalogTable now, List<Integer> numbers) {
    Map<Integer, String> values = new HashMap<>();
    for (ResultRow row :
        control.query(
            INITIAL.formatted(
                table.oid(),
                StringUtils.join(numbers, ','),
                StringUtils.join(table.partitions(), ',')))) {
      values.put(row.integer(0), control.transcoder().textOfHex(row.text(1)));
    }
    // A rewrite would have removed them.
    if (!now.equals(CatalogTable.of(control, List.of(table)).get(table.oid()))) {
      throw table.changedMeanwhile();
    }
    return values;
  }

  private Sighting seen(TrackedTable table) {
    return saved == null
        ? Sighting.NONE
        : saved.sightings().getOrDefault(table.oid(), Sighting.NONE);
  }

  private boolean isSameScope() {
    return saved != null && saved.scope().equals(scope.fingerprint());
  }
}
