package io.pgreflex.source.postgres.continuity;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.pgreflex.pipeline.TableChange.Effect;
import io.pgreflex.postgres.CatalogConnection;
import io.pgreflex.source.postgres.continuity.CatalogTable.Leaf;
import io.pgreflex.source.postgres.continuity.SavedTable.Awaited;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Compares a table's partitions and their files with those that were saved.
 *
 * @param streamed how far the stream has been read
 * @param lsn a log position after the catalog was read
 */
record LeafComparison(
    CatalogConnection catalog,
    SavedTable before,
    CatalogTable now,
    Sighting seen,
    long streamed,
    long lsn,
    TableDrift drift) {
  // A table that was created as a partition inherited its columns in the command that made it.
  private static final String BROUGHT_ROWS =
      """
      SELECT FROM pg_class c WHERE oid = ANY (%s) AND pg_relation_size(oid) > 0 AND NOT EXISTS (
        SELECT FROM pg_attribute own JOIN pg_attribute system USING (attrelid)
        WHERE attrelid = c.oid AND own.attnum > 0 AND own.attinhcount > 0 AND system.attnum = -1
          AND own.xmin = system.xmin AND own.cmin = system.cmin)""";
  // VACUUM FULL and CLUSTER give a leaf a new file too, but they count its rows. They also make a
  // table for a moment, whose types take the numbers that TRUNCATE gives to its TOAST table or
  // index.
  private static final String EMPTIED =
      """
      SELECT FROM pg_class c WHERE oid = ANY (%s) AND (reltuples < 0 OR EXISTS (
        SELECT FROM pg_class next WHERE next.relfilenode::int8 = c.relfilenode::int8 + 1
          AND next.oid = ANY (c.reltoastrelid || ARRAY(SELECT indexrelid FROM pg_index WHERE indrelid = c.oid))))""";

  // A subtransaction has a later id than its parent, which is all that the stream names.
  private static final String MADE_SINCE =
      "SELECT FROM pg_attribute WHERE attrelid = (%d)::oid AND attnum = -1 AND age(xmin) <= age('%s'::xid)";

  static boolean mayHaveMade(CatalogConnection catalog, int xid, int leaf) {
    return !catalog.query(MADE_SINCE.formatted(leaf, Integer.toUnsignedString(xid))).isEmpty();
  }

  /** The leaves that have another file than before. */
  static List<Leaf> replaced(SavedTable before, CatalogTable now) {
    return now.leaves().stream()
        .filter(leaf -> requireNonNullElse(before.fileOf(leaf.oid()), leaf.file()) != leaf.file())
        .toList();
  }

  void run() {
    Set<Integer> lost = new HashSet<>(before.partitions());
    lost.addAll(seen.partitions());
    lost.remove(now.oid());
    now.leaves().stream()
        .filter(leaf -> !wasDetached(leaf))
        .forEach(leaf -> lost.remove(leaf.oid()));
    if (!lost.isEmpty()) {
      drift.found("lost a partition, whose rows went without events", Effect.ROWS, Effect.MISSED);
    }
    List<Leaf> attached =
        now.leaves().stream()
            .filter(leaf -> leaf.oid() != now.oid() && !before.partitions().contains(leaf.oid()))
            .toList();
    if (any(BROUGHT_ROWS, attached)) {
      drift.found("gained a partition, whose rows came without events", Effect.ROWS, Effect.MISSED);
    }
    if (seen.filledAsMade()) {
      drift.found("had a partition made and filled at once", Effect.ROWS);
    }
    compareFiles();
  }

  private boolean wasDetached(Leaf leaf) {
    int index = before.partitions().indexOf(leaf.oid());
    SavedTable.Details details = before.details();
    return index >= 0
        && details != null
        && !details.attachments().get(index).equals(leaf.attachment());
  }

  private void compareFiles() {
    List<Leaf> replaced = replaced(before, now);
    List<Leaf> unexplained =
        replaced.stream().filter(leaf -> leaf.xid() != seen.truncatedBy()).toList();
    if (unexplained.isEmpty()) {
      return;
    }
    int xid = unexplained.get(0).xid();
    boolean allAtOnce =
        replaced.stream().map(Leaf::oid).toList().containsAll(before.partitions())
            && !before.partitions().isEmpty()
            && replaced.stream().allMatch(leaf -> leaf.xid() == xid);
    Awaited awaited = before.details() == null ? null : before.details().history().awaited();
    if (allAtOnce && (awaited == null || awaited.xid() != xid)) {
      // A TRUNCATE of the whole table is an event, which the stream may not have reached.
      drift.awaited = new Awaited(xid, lsn);
    } else if (allAtOnce && streamed < requireNonNull(awaited).lsn()) {
      drift.awaited = awaited;
    } else if (!(allAtOnce && seen.truncatedBy() != 0) && any(EMPTIED, unexplained)) {
      drift.found(
          "had a partition truncated, whose rows went without events", Effect.ROWS, Effect.MISSED);
    } else {
      drift.found("has a new file, as after VACUUM FULL", Effect.ROWS);
    }
  }

  private boolean any(String query, List<Leaf> leaves) {
    String oids =
        leaves.stream().map(leaf -> "" + leaf.oid()).collect(joining(",", "'{", "}'::oid[]"));
    return !leaves.isEmpty() && !catalog.query(query.formatted(oids)).isEmpty();
  }
}
