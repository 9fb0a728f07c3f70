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

/** Collects the rows that enter and leave a result in a transaction, and emits the net change. */
final class NetChange {
  private static final int ENTRY_BYTES = 72;
  private static final int ARRAY_BYTES = 20;

  private final QueryMemory memory;
  private final IdMap<Entry> entries;
  private long group;

  private static final class Entry implements Comparable<Entry> {
    final RowId id;
    final long group;
    byte @Nullable [] before;
    byte @Nullable [] after;

    Entry(RowId id, long group) {
      this.id = id;
      this.group = group;
    }

    // Values are compared before ids, so that the order does not depend on the query's secret.
    @Override
    public int compareTo(Entry other) {
      int order = Long.compare(group, other.group);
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

  /** Starts a new group: rows first touched from now on are emitted after the earlier ones. */
  void nextGroup() {
    group++;
  }

  void accept(RowId id, Tuple row, int sign) {
    Entry entry = entries.get(id);
    long bytes = entry == null ? 0 : entry.bytes();
    if (entry == null) {
      entry = new Entry(id, group);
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

  /** Emits deletes first, so that a target with a unique key accepts the rows that follow. */
  void drainTo(ResultListener listener) {
    if (entries.size() == 0) {
      return;
    }
    List<Entry> all = entries.drain();
    Collections.sort(all);
    for (Entry entry : all) {
      if (entry.after == null) {
        listener.change(Operation.DELETE, entry.id.uuid(), tuple(entry.before), null);
      }
    }
    for (Entry entry : all) {
      if (entry.after != null) {
        Operation operation = entry.before == null ? Operation.INSERT : Operation.UPDATE;
        listener.change(operation, entry.id.uuid(), tuple(entry.before), tuple(entry.after));
      }
      memory.add(-entry.bytes());
    }
  }

  private static @Nullable Tuple tuple(byte @Nullable [] bytes) {
    return bytes == null ? null : Tuple.read(ByteBuffer.wrap(bytes));
  }
}
