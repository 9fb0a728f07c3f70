package io.pgreflex.source.poll;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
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

  @Override
  public Source create(String id) {
    return new PollSource(this, id, interval(pollInterval));
  }

  @Override
  public List<String> tracked() {
    return List.of(table + " by " + pollSince);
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
