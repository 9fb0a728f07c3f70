package io.pgreflex.query.state;

import io.netty.buffer.ByteBuf;
import io.pgreflex.query.disk.DiskCache;
import java.nio.ByteBuffer;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The keys on the disk that begin with one number, and so belong to one structure. */
public record KeySpace(DiskCache disk, int number) {
  private static final int PREFIX = Short.BYTES;

  /** Adds a value, for a caller that only has them sorted. */
  public void add(Consumer<ByteBuf> key, Consumer<ByteBuf> value) {
    put(StateStorage.encode(out -> key.accept(out.writeShort(number))), value);
  }

  /** Visits the values in the order of their keys. */
  public void forEach(Consumer<ByteBuffer> action) {
    scan(
        key(),
        end(),
        (key, value) -> {
          action.accept(ByteBuffer.wrap(value));
          return true;
        });
  }

  public void clear() {
    deleteBefore(end());
  }

  /** The key of these numbers. Without any, it comes before all others. */
  public byte[] key(long... parts) {
    ByteBuffer key = ByteBuffer.allocate(PREFIX + Long.BYTES * parts.length);
    key.putShort((short) number);
    for (long part : parts) {
      key.putLong(part);
    }
    return key.array();
  }

  /** A key after all others. */
  byte[] end() {
    return new KeySpace(disk, number + 1).key();
  }

  public void put(byte[] key, Consumer<ByteBuf> writer) {
    put(key, StateStorage.encode(writer));
  }

  void put(byte[] key, byte[] value) {
    disk.store().put(key, value);
  }

  byte @Nullable [] get(byte[] key) {
    return disk.store().get(key);
  }

  public void delete(byte[] key) {
    disk.store().delete(key);
  }

  void deleteBefore(byte[] key) {
    disk.store().deleteRange(key(), key);
  }

  public void scan(byte[] from, byte[] to, BiPredicate<ByteBuffer, byte[]> visitor) {
    disk.store()
        .scan(from, to, (key, value) -> visitor.test(ByteBuffer.wrap(key).position(PREFIX), value));
  }
}
