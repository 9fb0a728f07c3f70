package io.pgreflex.pipeline.query;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.queue.SliceBuffer;
import io.pgreflex.query.FormerResult;
import io.pgreflex.query.Query;
import io.pgreflex.store.StoredSlices;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;

/**
 * A query's result in the store. Its first part is a TRUNCATE, which carries the result's shape.
 */
public final class StoredResult implements FormerResult {
  private final StoredSlices slices;
  private final int parts;

  private StoredResult(StoredSlices slices, int parts) {
    this.slices = slices;
    this.parts = parts;
  }

  /** Empty if none is stored. */
  public static Optional<FormerResult> in(StoredSlices slices) {
    int parts = slices.parts();
    return parts == 0 ? Optional.empty() : Optional.of(new StoredResult(slices, parts));
  }

  public static void write(Query query, StoredSlices slices) {
    Commit commit = new Commit("", 0, 0, 0);
    Relation shape = query.result();
    slices.clear();
    slices.put(0, List.of(new Event(commit, 0, shape, Operation.TRUNCATE, null, null, 0)));
    AtomicInteger part = new AtomicInteger();
    SliceBuffer buffer =
        new SliceBuffer((slice, bytes) -> slices.put(part.incrementAndGet(), slice.events()));
    var unused =
        query.scan(
            any -> true,
            (identity, row) ->
                buffer.add(new Event(commit, 0, shape, Operation.INSERT, null, row, identity)));
    buffer.endTransaction();
    buffer.flush();
  }

  @Override
  public Relation shape() {
    return slices.get(0).get(0).relation();
  }

  @Override
  public void forEach(BiConsumer<UUID, Tuple> rows) {
    for (int part = 1; part < parts; part++) {
      slices
          .get(part)
          .forEach(event -> rows.accept(event.identity(), requireNonNull(event.after())));
    }
  }
}
