package io.pgreflex.pipeline.query;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.SparedRows;
import io.pgreflex.pipeline.queue.SliceBuffer;
import io.pgreflex.query.Query;
import io.pgreflex.query.ResultListener;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Makes events of the changes to a query's result. */
public final class ResultEmitter implements ResultListener {
  private final Relation result;
  private final List<SliceBuffer> buffers;
  private final RowErrors errors;
  private Commit commit = new Commit("", 0, 0, 0);
  private long firstOrdinal;
  private long changes;
  private long failures;

  ResultEmitter(Relation result, List<SliceBuffer> buffers, RowErrors errors) {
    this.result = result;
    this.buffers = buffers;
    this.errors = errors;
  }

  /** The first ordinal that the current transaction has not used. */
  public long nextOrdinal() {
    return firstOrdinal + Math.max(changes, failures);
  }

  /** Of the current transaction. */
  public long changes() {
    return changes;
  }

  public void begin(Commit next, long ordinal) {
    commit = next;
    firstOrdinal = ordinal;
    changes = 0;
    failures = 0;
  }

  @Override
  public void change(
      Operation operation, UUID identity, @Nullable Tuple before, @Nullable Tuple after) {
    add(new Event(commit, firstOrdinal + changes++, result, operation, before, after, identity));
  }

  /** Has a kept table delete every row that the query's result lacks; see {@link SparedRows}. */
  public void truncateOthers(Query query) {
    UUID[] last = {Event.NO_IDENTITY};
    var unused =
        query.scan(
            any -> true,
            (identity, row) ->
                last[0] = Collections.max(List.of(identity, last[0]), SparedRows.ORDER));
    change(Operation.TRUNCATE, last[0], null, null);
    Relation shape = SparedRows.shapeFor(result);
    SparedRows.forEachRange(
        query::forEachIdentity,
        range ->
            add(
                new Event(
                    commit, firstOrdinal + changes++, shape, Operation.TRUNCATE, range, null, 0)));
  }

  @Override
  public void failure(UUID identity, String reason, Event cause) {
    long ordinal = firstOrdinal + failures++;
    Relation table = cause.relation();
    Event row =
        new Event(
            commit, ordinal, table, cause.operation(), cause.before(), cause.after(), identity);
    errors.add(row, reason);
  }

  private void add(Event event) {
    for (SliceBuffer buffer : buffers) {
      buffer.add(event);
    }
  }
}
