package io.pgreflex.source.poll;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.event.Bookmark;
import io.pgreflex.event.Position;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Control;
import io.quarkus.runtime.configuration.DurationConverter;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a source that polls.
 *
 * @param table its exact name, after its schema and a dot unless that is public
 * @param pollSince the watermark column
 * @param pollInterval such as 500ms, 2s or 1m30s; 30s if null
 */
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

  @Override
  public Source create(String id) {
    return (saved, acceptGap) -> {
      Control control = Control.open(connection);
      try {
        Polled polled = Polled.find(control, table, pollSince);
        return new PollCapture(
            id, control, polled, start(polled, saved, acceptGap), interval(pollInterval));
      } catch (Fault e) {
        control.close();
        throw e;
      }
    };
  }

  private static Bookmark start(Polled polled, @Nullable Bookmark saved, boolean acceptGap) {
    String memo = polled.toString();
    if (saved == null) {
      return new Bookmark(Position.ORIGIN, memo);
    } else if (saved.memo().equals(memo)) {
      return saved;
    } else if (acceptGap) {
      return new Bookmark(new Position(saved.position().era() + 1, 0, 0), memo);
    }
    throw new Fault(
        Fault.Kind.GAP,
        "Its watermark is for %s, and says nothing of %s.".formatted(saved.memo(), memo),
        "Run `pgreflex resync` to read the table from its start.");
  }

  private static Duration interval(@Nullable String text) {
    Duration interval;
    try {
      interval = DurationConverter.parseDuration(requireNonNullElse(text, "30s"));
    } catch (IllegalArgumentException e) {
      interval = null;
    }
    if (interval == null || interval.compareTo(MAX_INTERVAL) > 0 || interval.toMillis() < 1) {
      throw new BadSetting(
          "pollInterval must be a time such as 500ms, 2s or 1m30s, from 1ms to a year.",
          "pollInterval");
    }
    return interval;
  }
}
