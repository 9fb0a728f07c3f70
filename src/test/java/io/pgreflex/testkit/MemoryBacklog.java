package io.pgreflex.testkit;

import static org.assertj.core.api.Assertions.assertThat;

import io.pgreflex.event.Event;
import io.pgreflex.event.EventSlice;
import io.pgreflex.event.Position;
import io.pgreflex.store.Backlog;
import io.pgreflex.store.BacklogStore;
import java.util.List;
import java.util.TreeMap;

/**
 * A backlog in memory, in which each event takes one byte. It refuses a chunk that is out of order.
 */
public final class MemoryBacklog implements BacklogStore {
  private final TreeMap<Position, EventSlice> chunks = new TreeMap<>();
  private Runnable beforeCommit = () -> {};

  /** Sets what happens while an append is under way. */
  public void duringAppend(Runnable action) {
    beforeCommit = action;
  }

  public List<Event> events() {
    return chunks.values().stream().flatMap(chunk -> chunk.events().stream()).toList();
  }

  @Override
  public long append(EventSlice slice) {
    assertThat(slice.first()).isGreaterThanOrEqualTo(extent().next());
    beforeCommit.run();
    chunks.put(slice.next(), slice);
    return slice.events().size();
  }

  @Override
  public EventSlice read(Position from) {
    return chunks.higherEntry(from).getValue();
  }

  @Override
  public long oldestCommitMicros(Position from) {
    return read(from).events().get(0).commit().micros();
  }

  @Override
  public long dropBefore(Position position) {
    long before = events().size();
    chunks.headMap(position, true).clear();
    return before - events().size();
  }

  @Override
  public Backlog.Extent extent() {
    int size = events().size();
    return new Backlog.Extent(size, size, chunks.isEmpty() ? Position.ORIGIN : chunks.lastKey());
  }
}
