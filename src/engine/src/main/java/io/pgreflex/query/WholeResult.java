package io.pgreflex.query;

import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateCodec;
import io.pgreflex.query.state.StateMap;
import io.pgreflex.query.state.StateStorage;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** Gives all of a query's result, within the query's memory. */
final class WholeResult {
  private static final long SORTED_BYTES = 1 << 19;
  private static final Comparator<RowId> AS_UUID =
      Comparator.comparing(RowId::high, Long::compareUnsigned)
          .thenComparing(RowId::low, Long::compareUnsigned);

  private final QueryOutput output;
  // It is empty between transactions.
  private final NetChange changes;
  private final StateMap<Boolean> identities;

  WholeResult(QueryOutput output, NetChange changes, StateStorage storage) {
    this.output = output;
    this.changes = changes;
    identities = storage.newMap(StateCodec.NO_VALUE);
  }

  /** It sorts a few rows at a time, so that a small result comes in the same order every time. */
  void emitAll(ResultListener listener) {
    long[] bytes = {0};
    var unused =
        output.scan(
            any -> true,
            (identity, row) -> {
              changes.accept(RowId.of(identity), row, 1);
              bytes[0] += row.bytes().length + RowId.BYTES;
              if (bytes[0] > SORTED_BYTES) {
                changes.drainTo(listener);
                bytes[0] = 0;
              }
            });
    changes.drainTo(listener);
  }

  void emitDifference(FormerResult former, ResultListener listener) {
    RowReshaper reshaper = new RowReshaper(former.shape(), output.relation());
    former.forEach((identity, row) -> changes.accept(RowId.of(identity), reshaper.apply(row), -1));
    var unused =
        output.scan(any -> true, (identity, row) -> changes.accept(RowId.of(identity), row, 1));
    changes.drainTo(listener);
  }

  void forEachIdentity(Consumer<UUID> action) {
    long rows =
        output.scan(any -> true, (identity, row) -> identities.put(RowId.of(identity), true));
    int width = StateMap.slicesWith(10_000, rows);
    for (int from = 0; from < StateMap.SLICES; from += width) {
      List<RowId> part = new ArrayList<>();
      identities.forEachIn(from, from + width, (id, any) -> part.add(id));
      part.stream().sorted(AS_UUID).map(RowId::uuid).forEachOrdered(action);
    }
    identities.clear();
  }
}
