package io.pgreflex.query.state;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/**
 * The saved form of changes to stores. A chunk is a version byte and then records. A record is a
 * varint that holds the store's number and the kind of change, then a row with its length, an id,
 * or nothing.
 */
final class ChunkCodec {
  private static final byte VERSION = 1;
  private static final int MAX_BYTES = 1 << 20;
  private static final int FIRST_BYTES = 1 << 12;
  private static final int RECORD_HEADER = 10;
  private static final int PUT = 0;
  private static final int REMOVE = 1;
  private static final int CLEAR = 2;
  private static final int KINDS = 4;

  private final QueryMemory memory;
  private List<byte[]> full = new ArrayList<>();
  private ByteBuffer open = ByteBuffer.allocate(FIRST_BYTES);
  private long fullBytes;

  ChunkCodec(QueryMemory memory) {
    this.memory = memory;
  }

  /** Applies the changes in a chunk. Returns false if the chunk is of another version. */
  static boolean apply(ByteBuffer chunk, List<RowStore> stores) {
    if (chunk.get() != VERSION) {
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
    return fullBytes + open.position();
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
      open.put(VERSION);
    }
  }

  List<byte[]> take() {
    seal();
    List<byte[]> taken = full;
    full = new ArrayList<>();
    memory.add(-fullBytes);
    fullBytes = 0;
    return taken;
  }

  private void begin(int store, int kind, int length) {
    int needed = RECORD_HEADER + length;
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
      fullBytes += length;
      memory.add(length);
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
