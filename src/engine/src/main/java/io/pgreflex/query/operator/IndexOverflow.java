package io.pgreflex.query.operator;

import io.netty.buffer.Unpooled;
import io.pgreflex.query.state.KeySpace;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateCodec;
import java.util.function.Predicate;

/**
 * The entries of a {@link JoinIndex}'s large keys, once the index has outgrown its memory. Each is
 * a key of its own on the disk, so it is added and removed with no read, where a page would be read
 * and written whole.
 */
record IndexOverflow(KeySpace keys, StateCodec<Object> entries) {
  /** All that the index itself holds of such a key. */
  record Count(long rows) {}

  void add(RowId key, RowId row, Object entry) {
    keys.put(keys.key(key.high(), row.high(), row.low()), out -> entries.write(entry, out));
  }

  void remove(RowId key, RowId row) {
    keys.delete(keys.key(key.high(), row.high(), row.low()));
  }

  /** Visits a key's entries until the visitor returns false. */
  void visit(RowId key, Predicate<Object> visitor) {
    keys.scan(
        keys.key(key.high()),
        keys.key(key.high(), -1, -1, 0),
        (any, stored) -> visitor.test(entries.read(key, Unpooled.wrappedBuffer(stored))));
  }
}
