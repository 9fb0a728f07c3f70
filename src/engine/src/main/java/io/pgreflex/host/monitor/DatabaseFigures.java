package io.pgreflex.host.monitor;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.host.monitor.EntryMetrics.Wal;
import io.pgreflex.store.StoredFigures;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;

/** Figures read from databases, by pipeline id. They are not changed once they are published. */
final class DatabaseFigures {
  final Map<String, StoredFigures> stored = new HashMap<>();
  final Map<String, Wal> wal = new HashMap<>();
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
  void addWal(String source, Wal slot) {
    Comparator<Wal> byHeadroom =
        Comparator.comparingLong(each -> -requireNonNullElse(each.headroomBytes(), Long.MAX_VALUE));
    wal.merge(source, slot, BinaryOperator.maxBy(byHeadroom.thenComparingLong(Wal::retainedBytes)));
  }
}
