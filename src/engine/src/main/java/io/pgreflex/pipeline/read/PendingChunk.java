package io.pgreflex.pipeline.read;

import io.pgreflex.event.Commit;
import io.pgreflex.pipeline.KeyRange;
import io.pgreflex.pipeline.TableChunk;
import io.pgreflex.pipeline.TableReader;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** A chunk from its request until its place in the stream. */
final class PendingChunk {
  final TableRead read;
  final ChunkStep step;
  final ChunkFetch fetch;
  @Nullable Commit commit;
  @Nullable TableChunk last;
  long earlierRows;

  PendingChunk(TableRead read, ChunkStep step, TableReader reader, TableReader.Request request) {
    this.read = read;
    this.step = step;
    fetch = new ChunkFetch(parts -> step.fetch(reader, request, parts));
  }

  /** What will be left of its table's range after it, once the source has said so. */
  Optional<KeyRange> foreseenRest() {
    return step instanceof ChunkStep.Range range
        ? Optional.ofNullable(range.foreseen()).map(AtomicReference::get)
        : Optional.empty();
  }

  /** Whether it was started from a place at which the chunk before it did not end. */
  boolean isMisplaced() {
    return step instanceof ChunkStep.Range range
        && (read.phase() != ReadProgress.Phase.ROWS || !range.range().equals(read.unreadRange()));
  }
}
