package io.pgreflex.source.postgres.continuity;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.TableLayout;
import io.pgreflex.postgres.TableName;
import io.pgreflex.source.postgres.scope.CaptureScope;
import io.pgreflex.source.postgres.scope.TrackedTable;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One table of a {@link ServerFingerprint}, and stored with it.
 *
 * @param oid 0 for a listed table that is missing
 * @param updates whether its updates and deletes were being captured
 * @param partitions the OIDs of its {@link CatalogTable#leaves}
 * @param files those of the same leaves, in the same order
 * @param details null in what release 0.1.0 saved
 */
record SavedTable(
    TableName name,
    int oid,
    int member,
    boolean updates,
    String scope,
    List<Integer> partitions,
    List<Integer> files,
    @Nullable Details details) {

  /** {@code flaw} says why it cannot be captured whole, or is empty. */
  record Details(
      CatalogTable.Definition definition, List<String> attachments, String flaw, History history) {}

  /**
   * What earlier comparisons have found.
   *
   * @param initial see {@link TableLayout#initial}. The catalog forgets these at a rewrite
   * @param floor see {@link TableLayout#floor}
   * @param missedAt the followers have been told of all that they missed before this log position
   * @param awaited null unless the stream may yet explain its new files
   */
  record History(
      Map<Integer, String> initial, long floor, long missedAt, @Nullable Awaited awaited) {
    History awaiting(@Nullable Awaited truncation) {
      return new History(initial, floor, missedAt, truncation);
    }
  }

  /** A transaction that gave every leaf a new file, and a log position after it. */
  record Awaited(int xid, long lsn) {}

  static SavedTable of(
      CaptureScope scope, TrackedTable table, CatalogTable catalog, History history) {
    List<CatalogTable.Leaf> leaves = catalog.leaves();
    return new SavedTable(
        table.table(),
        table.oid(),
        table.member(),
        scope.needsIdentity() && table.flaw() == null,
        scope.fingerprint(table.table()),
        leaves.stream().map(CatalogTable.Leaf::oid).toList(),
        leaves.stream().map(CatalogTable.Leaf::file).toList(),
        new Details(
            catalog.definition(),
            leaves.stream().map(CatalogTable.Leaf::attachment).toList(),
            table.incompleteness().map(Fault::problem).orElse(""),
            history));
  }

  static SavedTable missing(TableName name) {
    return new SavedTable(name, 0, 0, false, "", List.of(), List.of(), null);
  }

  boolean isMissing() {
    return oid == 0;
  }

  /** The file that a leaf had. One that was none of the table's was made with that of its OID. */
  @Nullable Integer fileOf(int leaf) {
    int index = partitions.indexOf(leaf);
    if (index < 0) {
      return leaf == oid ? null : leaf;
    }
    return index < files.size() ? files.get(index) : null;
  }

  /** This table with the files that its leaves had before, so that they are compared again. */
  SavedTable withFilesOf(SavedTable before) {
    List<Integer> earlier =
        partitions.stream()
            .map(leaf -> requireNonNullElse(before.fileOf(leaf), fileOf(leaf)))
            .toList();
    return new SavedTable(name, oid, member, updates, scope, partitions, earlier, details);
  }
}
