package io.pgreflex.pipeline.verify;

import io.pgreflex.event.Event;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.HeldRows;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.pipeline.RunContext;
import io.pgreflex.pipeline.read.ChunkedRead;
import io.pgreflex.pipeline.read.ReadProgress;
import io.pgreflex.pipeline.read.ReadPurpose;
import io.pgreflex.pipeline.read.TableRead;
import java.util.List;

/** A comparison that reads the source's table in chunks, one at a time. */
abstract class ChunkComparison implements TableComparison {
  final RunContext run;
  final Relation table;
  final HeldRows held;
  final ChunkedRead chunks;
  TableRead read;

  ChunkComparison(RunContext run, Relation table, HeldRows held, ReadPurpose purpose) {
    this.run = run;
    this.table = table;
    this.held = held;
    chunks = ChunkedRead.forComparing(run);
    read = watch(purpose, KeyRange.ALL);
  }

  /** Starts the next chunk. */
  abstract void fetch();

  /** Takes a part of a chunk that has more. */
  void takePart(List<Event> events) {}

  /** Takes a chunk, or its last part, while the follower is at its place in the stream. */
  abstract void take(List<Event> events, Differences found);

  @Override
  public final boolean step(Follower follower, Differences found) {
    if (chunks.current().isEmpty() && chunks.canFetch(read)) {
      fetch();
    }
    if (chunks.current().isEmpty()) {
      return false;
    }
    run.capture().hurry();
    if (chunks.position().isEmpty()) {
      takePart(chunks.poll(follower.patience()));
      return true;
    } else if (!follower.hasPassed(table, barrier())) {
      return false;
    }
    chunks.complete().ifPresent(events -> take(events, found));
    return true;
  }

  @Override
  public final Position barrier() {
    return chunks.position().orElse(Position.END);
  }

  @Override
  public final void observe(List<Event> changes) {
    var unused = chunks.admit(changes);
  }

  @Override
  public final void abandon() {
    chunks.abandon();
  }

  /** Begins a read, in place of the last one. */
  final TableRead watch(ReadPurpose purpose, KeyRange range) {
    TableRead next =
        new TableRead(run.capture().reader(), table, purpose, null, ReadProgress.comparing(range));
    chunks.watch(List.of(next));
    return next;
  }
}
