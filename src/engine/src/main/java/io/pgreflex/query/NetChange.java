package io.pgreflex.query;

import io.netty.buffer.ByteBuf;
import io.pgreflex.api.Operation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.state.KeySpace;
import io.pgreflex.query.state.RowId;
import io.pgreflex.query.state.StateCodec;
import io.pgreflex.query.state.StateMap;
import io.pgreflex.query.state.StateStorage;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Collects the rows that enter and leave a result in a transaction, and emits the net change. */
final class NetChange {
  private static final int ENTRY_BYTES = 72;
  private static final int ARRAY_BYTES = 20;
  // Rows are sorted by this much of them, since the disk needs short keys.
  private static final int SORTED_BYTES = 256;

  private final StateMap<Entry> entries;
  private final KeySpace sorted;
  private long group;

  /** The rows are the bytes of tuples. */
  @SuppressWarnings("ArrayRecordComponent") // Entries are compared by compareTo, never by equals.
  private record Entry(long group, byte @Nullable [] after, byte @Nullable [] before, RowId id)
      implements Comparable<Entry> {
    // Deletes come first, so that a target with a unique key accepts the rows that follow. Values
    // are
    // compared before ids, so that the order does not depend on the query's secret.
    @Override
    public int compareTo(Entry other) {
      int order = Boolean.compare(after != null, other.after != null);
      order = order != 0 ? order : Long.compare(group, other.group);
      order = order != 0 ? order : compare(after, other.after);
      order = order != 0 ? order : compare(before, other.before);
      return order != 0 ? order : id.compareTo(other.id);
    }

    long heapBytes() {
      return ENTRY_BYTES
          + (before == null ? 0L : ARRAY_BYTES + before.length)
          + (after == null ? 0L : ARRAY_BYTES + after.length);
    }

    /** These bytes have the order of {@link #compareTo}, since no tuple begins with another. */
    void writeSortKey(ByteBuf out) {
      write(SORTED_BYTES, out);
    }

    void write(ByteBuf out) {
      write(Integer.MAX_VALUE, out);
    }

    private void write(int limit, ByteBuf out) {
      out.writeBoolean(after != null).writeLong(group);
      if (after != null) {
        out.writeBytes(after, 0, Math.min(limit, after.length));
      }
      out.writeBoolean(before != null);
      if (before != null) {
        out.writeBytes(before, 0, Math.min(limit, before.length));
      }
      out.writeLong(id.high() ^ Long.MIN_VALUE).writeLong(id.low() ^ Long.MIN_VALUE);
    }

    static Entry read(ByteBuffer in) {
      boolean hasAfter = in.get() != 0;
      return new Entry(
          in.getLong(),
          hasAfter ? Tuple.read(in).bytes() : null,
          in.get() != 0 ? Tuple.read(in).bytes() : null,
          new RowId(in.getLong() ^ Long.MIN_VALUE, in.getLong() ^ Long.MIN_VALUE));
    }

    void emit(ResultListener listener) {
      Operation operation =
          after == null ? Operation.DELETE : before == null ? Operation.INSERT : Operation.UPDATE;
      listener.change(operation, id.uuid(), tuple(before), tuple(after));
    }
  }

  NetChange(StateStorage storage) {
    entries =
        storage.newMap(
            StateCodec.of(Entry::heapBytes, Entry::write, (id, in) -> Entry.read(in.nioBuffer())));
    sorted = storage.newKeySpace();
  }

  /** Starts a new group: rows first touched from now on are emitted after the earlier ones. */
  void nextGroup() {
    group++;
  }

  void accept(RowId id, Tuple row, int sign) {
    Entry earlier = entries.get(id);
    byte[] before = earlier != null ? earlier.before : sign < 0 ? row.bytes() : null;
    byte[] after = sign > 0 ? row.bytes() : null;
    if (Arrays.equals(before, after)) {
      entries.remove(id);
    } else {
      entries.put(id, new Entry(earlier == null ? group : earlier.group, after, before, id));
    }
  }

  /** The order is the same whether or not the change fits the memory. */
  void drainTo(ResultListener listener) {
    if (entries.isUnused()) {
      return;
    }
    if (entries.isInHeap()) {
      List<Entry> all = new ArrayList<>();
      entries.forEach((id, entry) -> all.add(entry));
      Collections.sort(all);
      all.forEach(entry -> entry.emit(listener));
    } else {
      entries.forEach((id, entry) -> sorted.add(entry::writeSortKey, entry::write));
      sorted.forEach(value -> Entry.read(value).emit(listener));
      sorted.clear();
    }
    entries.clear();
  }

  private static int compare(byte @Nullable [] a, byte @Nullable [] b) {
    return a == null || b == null
        ? Boolean.compare(a != null, b != null)
        : Arrays.compareUnsigned(
            a, 0, Math.min(SORTED_BYTES, a.length), b, 0, Math.min(SORTED_BYTES, b.length));
  }

  private static @Nullable Tuple tuple(byte @Nullable [] bytes) {
    return bytes == null ? null : Tuple.read(ByteBuffer.wrap(bytes));
  }
}
