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
 */
record Sighting(Set<Integer> partitions, int truncatedBy, boolean incomplete) {
  static final Sighting NONE = new Sighting(Set.of(), 0, false);

  Sighting and(Sighting later) {
    Set<Integer> all = new TreeSet<>(partitions);
    all.addAll(later.partitions);
    return new Sighting(
        all,
        later.truncatedBy != 0 ? later.truncatedBy : truncatedBy,
        incomplete || later.incomplete);
  }
}
