package io.pgreflex.query.state;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;

/**
 * The saved form of changes to stores. A chunk is a version byte, eight random bytes for its {@link
 * StateStamp}, and then records. Version 1 lacks the random bytes. A record is a varint that holds
 * the store's number and the kind of change, then a row with its length, an id, or nothing.
 */
final class ChunkCodec {
  private static final byte VERSION = 2;
  private static final byte WITHOUT_STAMP = 1;
  private static final int CHUNK_HEADER = 1 + Long.BYTES;
  private static final int MAX_BYTES = 1 << 20;
  private static final int FIRST_BYTES = 1 << 12;
  private static final int RECORD_HEADER = 10;
  private static final int PUT = 0;
  private static final int REMOVE = 1;
  private static final int CLEAR = 2;
  private static final int KINDS = 4;

  private final UnsavedChunks full;
  private ByteBuffer open = ByteBuffer.allocate(FIRST_BYTES);

  ChunkCodec(UnsavedChunks full) {
    this.full = full;
  }

  /** Applies the changes in a chunk. Returns false if the chunk is of another version. */
  static boolean apply(ByteBuffer chunk, List<RowStore> stores) {
    byte version = chunk.get();
    if (version == VERSION) {
      var unused = chunk.getLong();
    } else if (version != WITHOUT_STAMP) {
      return false;
    }
    while (chunk.hasRemaining()) {
      int tag = readVarint(chunk);
      RowStore store = stores.get(tag / KINDS);
      switch (tag % KINDS) {
        case PUT -> {
          int length = readVarint(chunk);
          Objects.checkFromIndexSize(0, length, chunk.remaining());
          byte[] row = new byte[length];
          chunk.get(row);
          store.put(row);
        }
        case REMOVE -> store.remove(new RowId(chunk.getLong(), chunk.getLong()));
        default -> store.clear();
      }
    }
    return true;
  }

  long bytes() {
    return full.bytes() + open.position();
  }

  void put(int store, byte[] row) {
    begin(store, PUT, row.length);
    writeVarint(row.length);
    open.put(row);
  }

  void remove(int store, RowId id) {
    begin(store, REMOVE, RowId.BYTES);
    open.putLong(id.high()).putLong(id.low());
  }

  void clear(int store) {
    begin(store, CLEAR, 0);
  }

  /** Ensures that there is a chunk, even if it is empty. */
  void touch() {
    if (open.position() == 0) {
      open.put(VERSION).putLong(ThreadLocalRandom.current().nextLong());
    }
  }

  List<byte[]> take() {
    seal();
    return full.take();
  }

  private void begin(int store, int kind, int length) {
    int needed = CHUNK_HEADER + RECORD_HEADER + length;
    if (open.position() + needed > MAX_BYTES) {
      seal();
    }
    if (open.remaining() <= needed) {
      int doubled = Math.min(MAX_BYTES, 2 * open.capacity());
      open = ByteBuffer.allocate(Math.max(doubled, open.position() + needed + 1)).put(open.flip());
    }
    touch();
    writeVarint(store * KINDS + kind);
  }

  private void seal() {
    int length = open.position();
    if (length > 0) {
      full.add(Arrays.copyOf(open.array(), length));
      open = length > MAX_BYTES ? ByteBuffer.allocate(FIRST_BYTES) : open.clear();
    }
  }

  private void writeVarint(int value) {
    int rest = value;
    for (; rest >= 0x80; rest >>>= 7) {
      open.put((byte) (rest | 0x80));
    }
    open.put((byte) rest);
  }

  private static int readVarint(ByteBuffer in) {
    int value = 0;
    for (int shift = 0; ; shift += 7) {
      byte part = in.get();
      value |= (part & 0x7F) << shift;
      if (part >= 0) {
        return value;
      }
    }
  }
}
