package io.pgreflex.query.state;

import io.netty.buffer.ByteBuf;
import io.pgreflex.query.disk.DiskCache;
import java.nio.ByteBuffer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/** The keys on the disk that begin with one number, and so belong to one structure. */
public record KeySpace(DiskCache disk, int number) {
  private static final int PREFIX = Short.BYTES;

  /** A key with room for this many bytes of the caller's. */
  ByteBuffer key(int bytes) {
    return ByteBuffer.allocate(PREFIX + bytes).putShort((short) number);
  }

  /** Adds a key with no value, for a caller that only has them sorted. */
  public void addKey(Consumer<ByteBuf> writer) {
    disk.store()
        .put(
            StateStorage.encode(out -> writer.accept(out.writeShort(number))),
            ArrayUtils.EMPTY_BYTE_ARRAY);
  }

  void put(ByteBuffer key, byte[] value) {
    disk.store().put(key.array(), value);
  }

  byte @Nullable [] get(ByteBuffer key) {
    return disk.store().get(key.array());
  }

  void delete(ByteBuffer key) {
    disk.store().delete(key.array());
  }

  void deleteBefore(ByteBuffer key) {
    disk.store().deleteRange(key(0).array(), key.array());
  }

  /** Visits the caller's part of each key, in order. */
  public void forEachKey(Consumer<ByteBuffer> action) {
    scan(
        key(0),
        null,
        (key, value) -> {
          action.accept(key);
          return true;
        });
  }

  /** Without {@code to}, it goes to the end. */
  void scan(ByteBuffer from, @Nullable ByteBuffer to, BiPredicate<ByteBuffer, byte[]> visitor) {
    disk.store()
        .scan(
            from.array(),
            (to == null ? end() : to).array(),
            (key, value) -> visitor.test(ByteBuffer.wrap(key).position(PREFIX), value));
  }

  public void clear() {
    deleteBefore(end());
  }

  private ByteBuffer end() {
    return new KeySpace(disk, number + 1).key(0);
  }
}
