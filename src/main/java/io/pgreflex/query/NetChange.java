package io.pgreflex.query;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Tuple;
import io.pgreflex.query.state.LongMap;
import io.pgreflex.query.state.Memory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Gathers the rows that enter and leave a result, and passes on only what differs in the end. */
final class NetChange {
  private static final int ENTRY_BYTES = 48;
  private static final int ARRAY_BYTES = 20;
  private static final Comparator<Entry> ORDER =
      (a, b) -> a.turn != b.turn ? Long.compare(a.turn, b.turn) : Long.compare(a.id, b.id);

  private final Memory memory;
  private final LongMap<Entry> entries;
  private long turn;

  private static final class Entry {
    final long id;
    final long turn;
    byte @Nullable [] before;
    byte @Nullable [] after;

    Entry(long id, long turn) {
      this.id = id;
      this.turn = turn;
    }

    long bytes() {
      return ENTRY_BYTES
          + (before == null ? 0L : ARRAY_BYTES + before.length)
          + (after == null ? 0L : ARRAY_BYTES + after.length);
    }
  }

  NetChange(Memory memory) {
    this.memory = memory;
    entries = new LongMap<>(memory);
  }

  /** Rows that are first touched from now on come after those so far. Otherwise ids decide. */
  void nextTurn() {
    turn++;
  }

  void accept(long id, Tuple row, int sign) {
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
  void drainTo(Output output) {
    if (entries.size() == 0) {
      return;
    }
    List<Entry> all = entries.drain();
    all.sort(ORDER);
    for (Entry entry : all) {
      if (entry.after == null) {
        output.change(Operation.DELETE, entry.id, tuple(entry.before), null);
      }
    }
    for (Entry entry : all) {
      if (entry.after != null) {
        Operation operation = entry.before == null ? Operation.INSERT : Operation.UPDATE;
        output.change(operation, entry.id, tuple(entry.before), tuple(entry.after));
      }
      memory.add(-entry.bytes());
    }
  }

  private static @Nullable Tuple tuple(byte @Nullable [] bytes) {
    return bytes == null ? null : Tuple.read(ByteBuffer.wrap(bytes));
  }
}
