package io.pgreflex.query.disk;

import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** Keys and values on disk, in the unsigned order of the keys' bytes. Any thread may use it. */
public interface OrderedStore {
  byte @Nullable [] get(byte[] key);

  void put(byte[] key, byte[] value);

  void delete(byte[] key);

  /** Deletes the keys in [from, to). */
  void deleteRange(byte[] from, byte[] to);

  /** Visits the keys in [from, to) in order, until the visitor returns false. */
  void scan(byte[] from, byte[] to, BiPredicate<byte[], byte[]> visitor);
}
