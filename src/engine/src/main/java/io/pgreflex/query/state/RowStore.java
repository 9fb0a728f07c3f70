package io.pgreflex.query.state;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * {@link PackedRow}s by id. Every change is logged to the journal. Rows are split into segments by
 * id, so that growing never needs much memory at once and compaction can go segment by segment.
 */
public final class RowStore {
  public static final int SEGMENTS = 256;
  private static final int ARRAY_HEADER = 16;

  private final StateJournal journal;
  private final QueryMemory memory;
  private final List<IdMap<byte[]>> segments = new ArrayList<>();
  private int number;
  private long rows;
  private long bytes;

  RowStore(StateJournal journal, QueryMemory memory) {
    this.journal = journal;
    this.memory = memory;
    for (int i = 0; i < SEGMENTS; i++) {
      segments.add(new IdMap<>(memory, row -> PackedRow.id(row).low()));
    }
  }

  public long rows() {
    return rows;
  }

  public byte @Nullable [] get(RowId id) {
    return segmentOf(id).get(id);
  }

  public void put(byte[] row) {
    RowId id = PackedRow.id(row);
    count(segmentOf(id).put(id, row), -1);
    count(row, 1);
    journal.put(number, row);
  }

  public void remove(RowId id) {
    byte[] old = segmentOf(id).remove(id);
    if (old != null) {
      count(old, -1);
      journal.remove(number, id);
    }
  }

  public void clear() {
    if (rows > 0) {
      segments.forEach(segment -> segment.drain().forEach(row -> count(row, -1)));
      journal.clear(number);
    }
  }

  public void forEach(Consumer<byte[]> action) {
    segments.forEach(segment -> segment.forEach(action));
  }

  public void forEachIn(int segment, Consumer<byte[]> action) {
    segments.get(segment).forEach(action);
  }

  void number(int number) {
    this.number = number;
  }

  /** About the size of the rows when saved. */
  long savedBytes() {
    return bytes + 2 * rows;
  }

  /** Writes one segment to the journal again, so that older chunks are not needed for it. */
  void rewrite(int segment) {
    segments.get(segment).forEach(row -> journal.put(number, row));
  }

  private IdMap<byte[]> segmentOf(RowId id) {
    return segments.get((int) id.low() & (SEGMENTS - 1));
  }

  private void count(byte @Nullable [] row, int sign) {
    if (row != null) {
      rows += sign;
      bytes += (long) sign * row.length;
      memory.add(sign * ((ARRAY_HEADER + row.length + 7L) & ~7L));
    }
  }
}
