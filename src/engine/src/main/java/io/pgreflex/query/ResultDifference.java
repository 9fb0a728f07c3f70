package io.pgreflex.query;

import static java.util.Objects.requireNonNull;

import io.pgreflex.event.Tuple;
import io.pgreflex.query.state.RowId;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Emits a result, or the changes that turn a former result into it. Only a part of either is in
 * memory at once.
 */
final class ResultDifference {
  private static final long PART_BYTES = Runtime.getRuntime().maxMemory() / 16;
  private static final long SORTED_BYTES = 1 << 19;

  private final QueryOutput output;
  private final ResultListener listener;
  // Sorts a few changes at a time, so that a small result comes in the same order every time.
  private final NetChange sorted;
  private long sortedBytes;

  ResultDifference(QueryOutput output, NetChange empty, ResultListener listener) {
    this.output = output;
    this.sorted = empty;
    this.listener = listener;
  }

  void emitAll() {
    var unused = output.scan(any -> true, (identity, row) -> add(identity, null, row));
    flush();
  }

  /** Emits deletes first, so that a target with a unique key accepts the rows that follow. */
  void emitFrom(FormerResult former) {
    int parts = (int) (1 + former.bytes() / PART_BYTES);
    for (int part = 0; part < parts; part++) {
      Map<UUID, Tuple> gone = load(former, isIn(part, parts));
      var unused = output.scan(gone::containsKey, (identity, row) -> gone.remove(identity));
      gone.forEach((identity, row) -> add(identity, row, null));
    }
    flush();
    for (int part = 0; part < parts; part++) {
      Map<UUID, Tuple> held = load(former, isIn(part, parts));
      var unused =
          output.scan(isIn(part, parts), (identity, row) -> add(identity, held.get(identity), row));
    }
    flush();
  }

  private void add(UUID identity, @Nullable Tuple before, @Nullable Tuple after) {
    RowId id = new RowId(identity.getMostSignificantBits(), identity.getLeastSignificantBits());
    if (before != null) {
      sorted.accept(id, before, -1);
    }
    if (after != null) {
      sorted.accept(id, after, 1);
    }
    sortedBytes += requireNonNull(after != null ? after : before).bytes().length + RowId.BYTES;
    if (sortedBytes > SORTED_BYTES) {
      flush();
    }
  }

  private void flush() {
    sorted.drainTo(listener);
    sortedBytes = 0;
  }

  private Map<UUID, Tuple> load(FormerResult former, Predicate<UUID> wanted) {
    RowReshaper reshaper = new RowReshaper(former.shape(), output.relation());
    Map<UUID, Tuple> rows = new HashMap<>();
    former.forEach(
        (identity, row) -> {
          if (wanted.test(identity)) {
            rows.put(identity, reshaper.apply(row));
          }
        });
    return rows;
  }

  private static Predicate<UUID> isIn(int part, int parts) {
    return identity -> Math.floorMod(identity.getMostSignificantBits(), parts) == part;
  }
}
