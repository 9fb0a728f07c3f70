package io.pgreflex.source.poll;

import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.pipeline.Capture;
import io.pgreflex.pipeline.Source;
import io.pgreflex.postgres.ControlConnection;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Polls a table from the saved watermark on. */
record PollSource(PollSettings settings, String id, Duration interval) implements Source {
  @Override
  public Capture open(@Nullable Bookmark saved, boolean acceptGap) {
    ControlConnection control = ControlConnection.open(settings.connection());
    try {
      PolledTable polled = PolledTable.find(control, settings.table(), settings.pollSince());
      Position start = start(control, polled, saved, acceptGap);
      var history =
          new PollHistory(control, polled, start.era(), saved == null ? "" : saved.lastCommit());
      return new PollCapture(id, control, history, start, interval);
    } catch (Fault e) {
      control.close();
      throw e;
    }
  }

  @Override
  public List<Finding> diagnose(@Nullable Bookmark saved) {
    try (ControlConnection control = ControlConnection.open(settings.connection())) {
      var unused = PolledTable.find(control, settings.table(), settings.pollSince());
      return List.of();
    }
  }

  private static Position start(
      ControlConnection control, PolledTable polled, @Nullable Bookmark saved, boolean acceptGap) {
    if (saved == null) {
      return Position.ORIGIN;
    }
    try {
      if (saved.gap() != null) {
        throw PollHistory.gap(saved.gap());
      }
      if (!saved.fingerprint().equals(polled.toString())) {
        throw PollHistory.gap(
            "Its watermark is for %s, and says nothing of %s."
                .formatted(saved.fingerprint(), polled));
      }
      new PollHistory(control, polled, saved.position().era(), saved.lastCommit())
          .require(saved.position());
      return saved.position();
    } catch (Fault e) {
      if (e.kind() != Fault.Kind.GAP || !acceptGap) {
        throw e;
      }
      return new Position(saved.position().nextEra(), 0, 0);
    }
  }
}
