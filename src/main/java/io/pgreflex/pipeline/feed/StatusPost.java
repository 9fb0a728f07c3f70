package io.pgreflex.pipeline.feed;

import io.pgreflex.pipeline.Vitals;
import io.pgreflex.store.StatusBoard;
import java.util.List;

/** Copies the vitals to the store when they have changed, so an idle host writes nothing. */
final class StatusPost implements Runnable {
  private final Roster roster;
  private final StatusBoard board;
  private List<StatusBoard.Line> posted = List.of();

  StatusPost(Roster roster, StatusBoard board) {
    this.roster = roster;
    this.board = board;
  }

  @Override
  public void run() {
    List<StatusBoard.Line> lines = roster.all().stream().map(Vitals::line).toList();
    if (!lines.equals(posted)) {
      board.post(lines);
      posted = lines;
    }
  }
}
