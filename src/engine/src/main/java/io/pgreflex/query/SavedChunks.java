package io.pgreflex.query;

import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.function.BiConsumer;

/** The chunks that a query has saved, by their numbers. */
public interface SavedChunks {
  /** The first bytes of a chunk; empty if there is no such chunk. */
  Optional<ByteBuffer> head(long number, int bytes);

  /**
   * Passes on the chunks after one, or all of them after -1, in order. It stops early if the chunk
   * that it has come to is deleted meanwhile.
   */
  void forEachAfter(long number, BiConsumer<Long, ByteBuffer> action);
}
