package io.pgreflex.source.postgres.continuity;

import java.util.Set;
import java.util.TreeSet;

/**
 * What the stream has shown of a table since the catalog was last looked at, and what the catalog
 * may no longer show. It is stored in the {@link ServerFingerprint}.
 *
 * @param partitions those that had changes, and that the fingerprint lacks
 * @param truncatedBy the last transaction that truncated the whole table, or 0
 * @param incomplete whether it had changes while it lacked a replica identity, or under a name or
 *     with a label that it has lost
 * @param filledAsMade whether a partition had changes in the transaction that made it, where a
 *     TRUNCATE leaves no trace
 */
record Sighting(
    Set<Integer> partitions, int truncatedBy, boolean incomplete, boolean filledAsMade) {
  static final Sighting NONE = new Sighting(Set.of(), 0, false, false);
  static final Sighting INCOMPLETE = new Sighting(Set.of(), 0, true, false);
  static final Sighting FILLED_AS_MADE = new Sighting(Set.of(), 0, false, true);

  static Sighting ofPartition(int oid) {
    return new Sighting(Set.of(oid), 0, false, false);
  }

  static Sighting ofTruncate(int xid) {
    return new Sighting(Set.of(), xid, false, false);
  }

  Sighting and(Sighting later) {
    Set<Integer> all = new TreeSet<>(partitions);
    all.addAll(later.partitions);
    return new Sighting(
        all,
        later.truncatedBy != 0 ? later.truncatedBy : truncatedBy,
        incomplete || later.incomplete,
        filledAsMade || later.filledAsMade);
  }
}
