package io.pgreflex.pipeline.lane;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.ForeignKey;
import io.pgreflex.event.Position;
import io.pgreflex.event.Relation;
import io.pgreflex.event.Tuple;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.SnapshotProgress;
import io.pgreflex.pipeline.SourceSnapshot;
import io.pgreflex.store.EntryDeadLetters;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Gives a reaction the rows that a source's tables already have, straight from a snapshot of its
 * own, while the other reactions go on. Each table commits as one, with a mark that makes the lane
 * skip the streamed changes that the copy holds. A table that was interrupted is copied again.
 */
record Backfill(LaneContext context, Capture capture, Map<Long, Position> asked) {
  private static final int PAGE_BYTES = 1024 * 1024;

  boolean isDue() {
    return capture.tables().stream().anyMatch(this::isDue);
  }

  void run(SinkWriter writer) {
    try (SourceSnapshot snapshot = capture.snapshot()) {
      Set<Long> visited = new HashSet<>();
      snapshot.tables().forEach(table -> copyAfterParents(table, snapshot, writer, visited));
    }
  }

  private boolean isDue(Relation table) {
    Position since = asked.getOrDefault(table.tableKey(), Position.ORIGIN);
    return context.checkpoint().copiedAt(table.tableKey()).isBefore(since);
  }

  /** The target may well have the same foreign keys. */
  private void copyAfterParents(
      Relation table, SourceSnapshot snapshot, SinkWriter writer, Set<Long> visited) {
    if (!isDue(table) || !visited.add(table.tableKey())) {
      return;
    }
    for (ForeignKey key : capture.foreignKeys()) {
      if (key.from().tableKey() == table.tableKey()) {
        snapshot.tables().stream()
            .filter(parent -> parent.tableKey() == key.to().tableKey())
            .forEach(parent -> copyAfterParents(parent, snapshot, writer, visited));
      }
    }
    new Copy(table, snapshot, writer).run();
  }

  /** The copy of one table. */
  private final class Copy {
    private final Relation table;
    private final SourceSnapshot snapshot;
    private final SinkWriter writer;
    private final Commit commit;
    private List<Event> page = new ArrayList<>();
    private long bytes;
    private long ordinal;

    Copy(Relation table, SourceSnapshot snapshot, SinkWriter writer) {
      this.table = table;
      this.snapshot = snapshot;
      this.writer = writer;
      this.commit = Commit.ofRead(table.feed(), snapshot.position());
      this.ordinal = Event.firstOrdinalOfCopy(snapshot.tables().indexOf(table));
    }

    void run() {
      dropLetters();
      if (context.planned().mirrors()) {
        add(Operation.TRUNCATE, null);
      }
      SnapshotProgress progress = new SnapshotProgress(context.status(), table, context.clock());
      snapshot.read(
          table,
          row -> {
            add(Operation.INSERT, row);
            progress.row();
          });
      writer.write(page, false, position -> {});
      writer.commit(
          ReactionCheckpoint.ofCopy(table, snapshot.position(), context.clock().micros()));
      progress.done();
    }

    /** The copy takes the place of all earlier events of the table, and of any earlier attempt. */
    private void dropLetters() {
      EntryDeadLetters letters = context.letters();
      letters.remove(letters.all().stream().filter(l -> l.tableKey() == table.tableKey()).toList());
      context.parkedKeys().reset(letters.all());
    }

    private void add(Operation operation, @Nullable Tuple row) {
      if (bytes >= PAGE_BYTES) {
        context.parkedKeys().requireRoom();
        // Only a target that can roll back gains from seeing the pages as one transaction.
        writer.write(page, context.planned().isExactlyOnce(), position -> {});
        page = new ArrayList<>();
        bytes = 0;
      }
      Event event = new Event(commit, ordinal++, table, operation, null, row, 0);
      page.add(event);
      bytes += event.bytes();
    }
  }
}
