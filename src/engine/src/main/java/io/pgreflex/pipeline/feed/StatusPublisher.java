package io.pgreflex.pipeline.feed;

import io.pgreflex.pipeline.EntryStatus;
import io.pgreflex.store.SavedStatus;
import java.util.List;

/** Copies the vitals to the store when they have changed, so an idle host writes nothing. */
final class StatusPublisher implements Runnable {
  private final PipelineEntries entries;
  private final SavedStatus board;
  private List<SavedStatus.Line> posted = List.of();

  StatusPublisher(PipelineEntries entries, SavedStatus board) {
    this.entries = entries;
    this.board = board;
  }

  @Override
  public void run() {
    List<SavedStatus.Line> lines = entries.all().stream().map(EntryStatus::line).toList();
    if (!lines.equals(posted)) {
      board.post(lines);
      posted = lines;
    }
  }
}
