package io.pgreflex.host.monitor;

import io.pgreflex.store.StoredFigures;
import static java.util.Objects.requireNonNullElse;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What databases have said, by each pipeline's id. It is not changed once it has been shared. */
final class DatabaseFigures {
  final Map<String, StoredFigures> ledgers = new HashMap<>();
  final Map<String, EntryMetrics.Wal> wal = new HashMap<>();
  final Map<String, Double> queueUsage = new HashMap<>();

  static DatabaseFigures of(List<DatabaseSampler> surveys) {
    DatabaseFigures all = new DatabaseFigures();
    for (DatabaseSampler sampler : surveys) {
      DatabaseFigures one = sampler.findings();
      all.ledgers.putAll(one.ledgers);
      one.wal.forEach(all::addWal);
      all.queueUsage.putAll(one.queueUsage);
    }
    return all;
  }

  /** Of a merge's several slots, the one that is nearest to its limit counts. */
  void addWal(String source, EntryMetrics.Wal slot) {
    Comparator<EntryMetrics.Wal> danger =
        Comparator.comparingLong(
                (EntryMetrics.Wal each) ->
                    -requireNonNullElse(each.headroomBytes(), Long.MAX_VALUE))
            .thenComparingLong(EntryMetrics.Wal::retainedBytes);
    wal.merge(source, slot, (a, b) -> danger.compare(a, b) < 0 ? b : a);
  }
}
