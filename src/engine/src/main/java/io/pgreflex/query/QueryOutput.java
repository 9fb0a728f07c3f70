package io.pgreflex.query;

import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.expression.HeapSize;
import io.pgreflex.query.expression.RowError;
import io.pgreflex.query.expression.TextValue;
import io.pgreflex.query.operator.OperatorRow;
import io.pgreflex.query.operator.RowReceiver;
import io.pgreflex.query.plan.QueryPlan;
import io.pgreflex.query.state.TransientMemory;
import io.pgreflex.value.ColumnDefinition;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Converts the rows of a plan's last operator to tuples of the query's result. */
record QueryOutput(QueryPlan plan, Relation relation, TransactionRowFailures failures) {
  /** Returns a receiver that converts each row and adds it to a net change. */
  RowReceiver into(NetChange changes) {
    return (row, sign) -> {
      Tuple tuple = tuple(row, sign);
      if (tuple != null) {
        changes.accept(row.id(), tuple, sign);
      }
    };
  }

  long scan(Predicate<UUID> wanted, BiConsumer<UUID, Tuple> rows) {
    long[] total = {0};
    RowReceiver each =
        (row, sign) -> {
          total[0]++;
          UUID identity = row.id().uuid();
          Tuple tuple = wanted.test(identity) ? tuple(row, sign) : null;
          if (tuple != null) {
            rows.accept(identity, tuple);
          }
        };
    // Failures are not reported again.
    failures.mutedDuring(() -> plan.result().replay(each));
    return total[0];
  }

  private @Nullable Tuple tuple(OperatorRow row, int sign) {
    List<ColumnDefinition> columns = relation.columns();
    TransientMemory.require(HeapSize.toDeliver(row.slots()));
    Tuple.Builder tuple = new Tuple.Builder(columns.size());
    try {
      for (int i = 0; i < columns.size(); i++) {
        TextValue.write(columns.get(i).type(), row.slots()[i], tuple);
      }
    } catch (RuntimeException e) {
      plan.resultFailures().report(row, sign, RowError.of(e));
      return null;
    }
    return tuple.build();
  }
}
