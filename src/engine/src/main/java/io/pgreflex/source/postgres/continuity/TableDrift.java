package io.pgreflex.source.postgres.continuity;

import static java.util.Objects.requireNonNull;

import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.ResolvedScope;
import io.pgreflex.source.postgres.scope.TableName;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a table differs from the saved fingerprint, in a way that the stream does not show.
 *
 * @param gap whether changes were missed. If not, the stream is whole but rows have come or gone
 *     without events, so the table is simply read again
 */
public record TableDrift(TableName table, boolean gap, String cause) {
  // A table that was created as a partition inherited its columns in the command that made it.
  private static final String BROUGHT_ROWS =
      """
      SELECT pg_relation_size(%1$s) > 0 AND NOT EXISTS (
        SELECT FROM pg_attribute own JOIN pg_attribute system USING (attrelid)
        WHERE attrelid = %1$s AND own.attnum > 0 AND own.attinhcount > 0 AND system.attnum = -1
          AND own.xmin = system.xmin AND own.cmin = system.cmin)""";

  public static List<TableDrift> between(
      ServerFingerprint fingerprint, ResolvedScope resolved, List<TrackedTable> tables) {
    Map<TableName, TrackedTable> now = new HashMap<>();
    tables.forEach(table -> now.put(table.table(), table));
    boolean sameScope = fingerprint.scope().equals(resolved.scope().fingerprint());
    return fingerprint.tables().stream()
        .filter(before -> resolved.scope().contains(before.name()))
        .flatMap(before -> of(resolved, sameScope, before, now.get(before.name())).stream())
        .toList();
  }

  public static Optional<String> firstGap(List<TableDrift> drifts) {
    return drifts.stream().filter(TableDrift::gap).map(TableDrift::cause).findFirst();
  }

  private static Optional<TableDrift> of(
      ResolvedScope resolved,
      boolean sameScope,
      ServerFingerprint.Table before,
      @Nullable TrackedTable table) {
    CaptureScope scope = resolved.scope();
    TableName name = before.name();
    // In a wide scope, tables come and go, and a new one is captured from its first row.
    boolean listed =
        scope.listed().containsKey(name) || (resolved.borrowed() && before.member() != 0);
    if (table == null) {
      return found(name, listed, "was dropped, renamed or removed from the publication.");
    }
    ServerFingerprint.Table now = ServerFingerprint.entry(scope, table);
    if (now.oid() != before.oid()) {
      return found(name, listed, "was dropped and created again.");
    }
    if (before.updates() && table.flaw() != null && !resolved.borrowed()) {
      String flaw = table.explainFlaw().getMessage();
      return found(name, true, "no longer has a usable replica identity. " + flaw);
    }
    boolean gainedIdentity = now.updates() && !before.updates();
    boolean moved = now.member() != before.member() && (sameScope || now.member() == 0);
    if (before.member() != 0 && moved && !gainedIdentity) {
      return found(name, true, "was removed from the publication, at least for a time.");
    }
    if (gainedIdentity || !now.scope().equals(before.scope())) {
      return found(name, false, "is now captured with other rows, columns or operations.");
    }
    if (!new HashSet<>(now.partitions()).containsAll(before.partitions())) {
      return found(name, false, "lost a partition, whose rows went without events.");
    }
    if (truncatedInPart(before, table)) {
      return found(name, false, "had a partition truncated, whose rows went without events.");
    }
    Set<Integer> attached = new HashSet<>(now.partitions());
    before.partitions().forEach(attached::remove);
    return attached.stream().anyMatch(oid -> broughtRows(resolved.control(), oid))
        ? found(name, false, "gained a partition, whose rows came without events.")
        : Optional.empty();
  }

  // TRUNCATE gives a leaf a new file. So do VACUUM FULL and CLUSTER, but they count its rows. If
  // every leaf has a new one it was the root that was truncated, and that is an event.
  private static boolean truncatedInPart(ServerFingerprint.Table before, TrackedTable table) {
    Map<Integer, TrackedTable.File> files = new HashMap<>();
    for (int i = 0; i < table.files().size(); i++) {
      files.put(table.partitions().get(i), table.files().get(i));
    }
    List<TrackedTable.File> replaced = new ArrayList<>();
    for (int i = 0; i < before.files().size(); i++) {
      TrackedTable.File file = requireNonNull(files.get(before.partitions().get(i)));
      if (file.number() != before.files().get(i)) {
        replaced.add(file);
      }
    }
    return replaced.size() < before.files().size()
        && replaced.stream().anyMatch(TrackedTable.File::uncounted);
  }

  private static boolean broughtRows(CatalogConnection catalog, int partition) {
    return catalog.row(BROUGHT_ROWS.formatted("(" + partition + ")::oid")).isTrue(0);
  }

  private static Optional<TableDrift> found(TableName table, boolean gap, String what) {
    return Optional.of(new TableDrift(table, gap, "The table " + table + " " + what));
  }
}
