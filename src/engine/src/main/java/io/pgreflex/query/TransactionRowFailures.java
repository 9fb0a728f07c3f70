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

/** Collects the rows that fail in a transaction, and reports those that still fail at its end. */
final class TransactionRowFailures implements QueryPlan.Reporter {
  private static final int ENTRY_BYTES = 160;
  private static final Comparator<Failure> ORDER =
      Comparator.comparing(Failure::row).thenComparing(Failure::reason).thenComparing(Failure::id);

  private final Relation failureRelation;
  private final QueryMemory memory;
  private final Map<Failure, Integer> counts = new TreeMap<>(ORDER);
  private boolean muted;

  private record Failure(RowId id, String reason, String row) {
    long bytes() {
      return ENTRY_BYTES + (long) reason.length() + row.length();
    }
  }

  TransactionRowFailures(String query, QueryMemory memory) {
    failureRelation =
        Relation.ofQuery(query, List.of(new ColumnDefinition("row", ColumnType.JSONB)));
    this.memory = memory;
  }

  /** Runs work that evaluates rows again, without reporting their failures a second time. */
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

  void drainTo(ResultListener listener, Commit commit) {
    if (counts.isEmpty()) {
      return;
    }
    for (Map.Entry<Failure, Integer> each : counts.entrySet()) {
      Failure failure = each.getKey();
      if (each.getValue() > 0) {
        UUID identity = failure.id.uuid();
        Tuple row = Tuple.of(failure.row);
        Event cause = new Event(commit, 0, failureRelation, Operation.INSERT, null, row, identity);
        listener.failure(
            identity, "The query cannot evaluate a row: " + failure.reason + ".", cause);
      }
      memory.add(-failure.bytes());
    }
    counts.clear();
  }
}
