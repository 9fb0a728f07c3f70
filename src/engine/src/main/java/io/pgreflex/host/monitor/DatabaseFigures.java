package io.pgreflex.host.monitor;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.store.StoredFigures;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Figures read from databases, by pipeline id. They are not changed once they are published. */
final class DatabaseFigures {
  final Map<String, StoredFigures> stored = new HashMap<>();
  final Map<String, EntryMetrics.Wal> wal = new HashMap<>();
  final Map<String, Double> queueUsage = new HashMap<>();

  static DatabaseFigures of(List<DatabaseSampler> samplers) {
    DatabaseFigures all = new DatabaseFigures();
    for (DatabaseSampler sampler : samplers) {
      DatabaseFigures one = sampler.figures();
      all.stored.putAll(one.stored);
      one.wal.forEach(all::addWal);
      all.queueUsage.putAll(one.queueUsage);
    }
    return all;
  }

  /** Of a pipeline's several slots, the one that is nearest to its limit counts. */
  void addWal(String source, EntryMetrics.Wal slot) {
    Comparator<EntryMetrics.Wal> byHeadroom =
        Comparator.comparingLong(
                (EntryMetrics.Wal each) ->
                    -requireNonNullElse(each.headroomBytes(), Long.MAX_VALUE))
            .thenComparingLong(EntryMetrics.Wal::retainedBytes);
    wal.merge(source, slot, (a, b) -> byHeadroom.compare(a, b) < 0 ? b : a);
  }
}
