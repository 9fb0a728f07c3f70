package io.pgreflex.source.poll;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.ControlConnection;
import io.pgreflex.value.Durations;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a source that polls.
 *
 * @param table its exact name, after its schema and a dot unless that is public
 * @param pollSince the watermark column
 * @param pollInterval such as 500ms, 2s or 1m30s; 30s if null
 */
@KindName("postgres-poll")
public record PollSettings(
    @JsonUnwrapped ConnectionSettings connection,
    String table,
    String pollSince,
    @Nullable String pollInterval)
    implements SourceSettings {
  private static final Duration MAX_INTERVAL = Duration.ofDays(365);

  public PollSettings {
    var unused = interval(pollInterval);
    if ((table + pollSince).contains("\0")) {
      throw new BadSetting("A name can hold no NUL character.", "table");
    }
  }

  /** Throws what would keep the table from being polled, for {@code doctor}. */
  public void requirePollable() {
    try (ControlConnection control = ControlConnection.open(connection)) {
      var unused = PolledTable.find(control, table, pollSince);
    }
  }

  @Override
  public Source create(String id) {
    return (saved, acceptGap) -> {
      ControlConnection control = ControlConnection.open(connection);
      try {
        PolledTable polled = PolledTable.find(control, table, pollSince);
        Position start = start(control, polled, saved, acceptGap);
        var history =
            new PollHistory(control, polled, start.era(), saved == null ? "" : saved.lastCommit());
        return new PollCapture(id, control, history, start, interval(pollInterval));
      } catch (Fault e) {
        control.close();
        throw e;
      }
    };
  }

  @Override
  public List<String> tracked() {
    return List.of(table + " by " + pollSince);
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
      if (!saved.memo().equals(polled.toString())) {
        throw PollHistory.gap(
            "Its watermark is for %s, and says nothing of %s.".formatted(saved.memo(), polled));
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

  private static Duration interval(@Nullable String text) {
    Duration interval = Durations.parse(requireNonNullElse(text, "30s"));
    if (interval == null || interval.compareTo(MAX_INTERVAL) > 0 || interval.toMillis() < 1) {
      throw new BadSetting(
          "pollInterval must be a time such as 500ms, 2s or 1m30s, from 1ms to a year.",
          "pollInterval");
    }
    return interval;
  }

  public static final class Provider implements KindProvider {}
}
