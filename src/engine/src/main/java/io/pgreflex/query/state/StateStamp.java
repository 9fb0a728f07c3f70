package io.pgreflex.query.state;

import io.pgreflex.event.Hash;
import java.nio.ByteBuffer;

/**
 * Names a saved state by its last chunk. A chunk begins with a random number, so two histories
 * never share one, not even after a restore.
 */
public record StateStamp(long number, long hash) {
  /** How much of the chunk is hashed. */
  public static final int HEAD_BYTES = 1024;

  /** That of a query which has saved nothing. No chunk fits it. */
  static final StateStamp NONE = new StateStamp(-1, 0);

  public static StateStamp of(long number, ByteBuffer chunk) {
    byte[] head = new byte[Math.min(HEAD_BYTES, chunk.remaining())];
    chunk.get(chunk.position(), head);
    return new StateStamp(number, Hash.of(0, head, 0, head.length));
  }
}
