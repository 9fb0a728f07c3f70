package io.pgreflex.query;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.plan.QueryPlan;
import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.query.state.RowId;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Supplier;

/** Gathers the rows that fail within a transaction, and tells those that still do at its end. */
final class NetFailures implements QueryPlan.Reporter {
  private static final int ENTRY_BYTES = 160;

  private final Relation carrier;
  private final QueryMemory memory;
  private final Map<Failure, Integer> counts =
      new TreeMap<>(
          Comparator.comparing(Failure::row)
              .thenComparing(Failure::reason)
              .thenComparing(Failure::id));
  private boolean muted;

  private record Failure(RowId id, String reason, String row) {
    long bytes() {
      return ENTRY_BYTES + (long) reason.length() + row.length();
    }
  }

  NetFailures(String query, QueryMemory memory) {
    carrier = Relation.ofQuery(query, List.of(new ColumnDefinition("row", ColumnType.JSONB)));
    this.memory = memory;
  }

  /** Runs something that evaluates rows again whose failures have been told. */
  void mutedDuring(Runnable work) {
    muted = true;
    try {
      work.run();
    } finally {
      muted = false;
    }
  }

  @Override
  public void report(RowId id, int sign, String reason, Supplier<String> row) {
    if (!muted) {
      Failure failure = new Failure(id, reason, row.get());
      int size = counts.size();
      counts.merge(failure, sign, (a, b) -> a + b == 0 ? null : a + b);
      memory.add((counts.size() - size) * failure.bytes());
    }
  }

  void drainTo(ResultListener output, Commit commit) {
    if (counts.isEmpty()) {
      return;
    }
    counts.forEach(
        (failure, count) -> {
          if (count > 0) {
            UUID identity = failure.id.uuid();
            Event cause =
                new Event(
                    commit, 0, carrier, Operation.INSERT, null, Tuple.of(failure.row), identity);
            output.failure(
                identity, "The query cannot evaluate a row: " + failure.reason + ".", cause);
          }
          memory.add(-failure.bytes());
        });
    counts.clear();
  }
}
