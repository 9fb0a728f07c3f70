package io.pgreflex.query;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.expression.SortedMultiset;
import io.pgreflex.query.expression.ValueStorage;
import io.pgreflex.query.plan.QueryPlan;
import io.pgreflex.query.state.RowId;
import io.pgreflex.value.ColumnDefinition;
import io.pgreflex.value.ColumnType;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.Supplier;

/** Collects the rows that fail in a transaction, and reports those that still fail at its end. */
final class TransactionRowFailures implements QueryPlan.Reporter {
  // Each is the row, the reason and the id.
  private static final Comparator<Object> ORDER =
      Comparator.comparing((Object failure) -> (String) ((Object[]) failure)[0])
          .thenComparing(failure -> (String) ((Object[]) failure)[1])
          .thenComparing(failure -> (RowId) ((Object[]) failure)[2]);

  private final Relation failureRelation;
  private final SortedMultiset counts;
  private boolean muted;

  TransactionRowFailures(String query, ValueStorage values) {
    failureRelation =
        Relation.ofQuery(query, List.of(new ColumnDefinition("row", ColumnType.JSONB)));
    counts = new SortedMultiset(ORDER, values);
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
      counts.add(new Object[] {row.get(), reason, id}, sign);
    }
  }

  void drainTo(ResultListener listener, Commit commit) {
    counts.drain(
        (each, times) -> {
          if (times > 0 && each instanceof Object[] failure) {
            UUID identity = ((RowId) failure[2]).uuid();
            Tuple row = Tuple.of((String) failure[0]);
            Event cause =
                new Event(commit, 0, failureRelation, Operation.INSERT, null, row, identity);
            listener.failure(
                identity, "The query cannot evaluate a row: " + failure[1] + ".", cause);
          }
        });
  }
}
