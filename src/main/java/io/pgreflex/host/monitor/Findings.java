package io.pgreflex.host.monitor;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.store.Ledger;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What databases have said, by each pipeline's id. It is not changed once it has been shared. */
final class Findings {
  final Map<String, Ledger> ledgers = new HashMap<>();
  final Map<String, Reading.Wal> wal = new HashMap<>();
  final Map<String, Double> queueUsage = new HashMap<>();

  static Findings of(List<Survey> surveys) {
    Findings all = new Findings();
    for (Survey survey : surveys) {
      Findings one = survey.findings();
      all.ledgers.putAll(one.ledgers);
      one.wal.forEach(all::addWal);
      all.queueUsage.putAll(one.queueUsage);
    }
    return all;
  }

  /** Of a merge's several slots, the one that is nearest to its limit counts. */
  void addWal(String source, Reading.Wal slot) {
    Comparator<Reading.Wal> danger =
        Comparator.comparingLong(
                (Reading.Wal each) -> -requireNonNullElse(each.headroomBytes(), Long.MAX_VALUE))
            .thenComparingLong(Reading.Wal::retainedBytes);
    wal.merge(source, slot, (a, b) -> danger.compare(a, b) < 0 ? b : a);
  }
}
