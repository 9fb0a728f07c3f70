package io.pgreflex.query;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.state.IdMap;
import io.pgreflex.query.state.QueryMemory;
import io.pgreflex.query.state.RowId;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the rows that enter and leave a result, and passes on only what differs in the end. */
final class NetChange {
  private static final int ENTRY_BYTES = 72;
  private static final int ARRAY_BYTES = 20;

  private final QueryMemory memory;
  private final IdMap<Entry> entries;
  private long turn;

  private static final class Entry implements Comparable<Entry> {
    final RowId id;
    final long turn;
    byte @Nullable [] before;
    byte @Nullable [] after;

    Entry(RowId id, long turn) {
      this.id = id;
      this.turn = turn;
    }

    // By values before ids, so that the order is the same under every secret.
    @Override
    public int compareTo(Entry other) {
      int order = Long.compare(turn, other.turn);
      order = order != 0 ? order : Arrays.compareUnsigned(after, other.after);
      order = order != 0 ? order : Arrays.compareUnsigned(before, other.before);
      return order != 0 ? order : id.compareTo(other.id);
    }

    long bytes() {
      return ENTRY_BYTES
          + (before == null ? 0L : ARRAY_BYTES + before.length)
          + (after == null ? 0L : ARRAY_BYTES + after.length);
    }
  }

  NetChange(QueryMemory memory) {
    this.memory = memory;
    entries = new IdMap<>(memory, entry -> entry.id.low());
  }

  /** Rows that are first touched from now on come after those so far. */
  void nextTurn() {
    turn++;
  }

  void accept(RowId id, Tuple row, int sign) {
    Entry entry = entries.get(id);
    long bytes = entry == null ? 0 : entry.bytes();
    if (entry == null) {
      entry = new Entry(id, turn);
      entry.before = sign < 0 ? row.bytes() : null;
      entries.put(id, entry);
    }
    entry.after = sign > 0 ? row.bytes() : null;
    if (Arrays.equals(entry.before, entry.after)) {
      entries.remove(id);
      memory.add(-bytes);
    } else {
      memory.add(entry.bytes() - bytes);
    }
  }

  /** Deletes come first, so that a target with a unique key has room for what follows. */
  void drainTo(ResultListener output) {
    if (entries.size() == 0) {
      return;
    }
    List<Entry> all = entries.drain();
    Collections.sort(all);
    for (Entry entry : all) {
      if (entry.after == null) {
        output.change(Operation.DELETE, entry.id.uuid(), tuple(entry.before), null);
      }
    }
    for (Entry entry : all) {
      if (entry.after != null) {
        Operation operation = entry.before == null ? Operation.INSERT : Operation.UPDATE;
        output.change(operation, entry.id.uuid(), tuple(entry.before), tuple(entry.after));
      }
      memory.add(-entry.bytes());
    }
  }

  private static @Nullable Tuple tuple(byte @Nullable [] bytes) {
    return bytes == null ? null : Tuple.read(ByteBuffer.wrap(bytes));
  }
}
