package io.pgreflex.source.notify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import java.time.Duration;
import java.util.List;

/**
 * The keys of a source of kind {@code postgres-notify}.
 *
 * @param channels their exact names, as {@code pg_notify} takes them
 */
@KindName("postgres-notify")
public record NotifySettings(@JsonUnwrapped ConnectionSettings connection, List<String> channels)
    implements SourceSettings {
  // LISTEN would cut a longer name short without an error.
  private static final int MAX_NAME_BYTES = 63;
  private static final long QUEUE_BYTES = 32L * 1024 * 1024;
  private static final Duration PROBE_TIMEOUT = Duration.ofSeconds(10);

  public NotifySettings {
    if (channels.isEmpty()) {
      throw new BadSetting("channels must name at least one channel.", "channels");
    }
    for (int i = 0; i < channels.size(); i++) {
      String name = channels.get(i);
      if (name.isEmpty() || name.contains("\0") || name.getBytes(UTF_8).length > MAX_NAME_BYTES) {
        String rule =
            "A channel's name has 1 to " + MAX_NAME_BYTES + " bytes, and no NUL character.";
        throw new BadSetting(rule, "channels", String.valueOf(i));
      }
    }
    channels = channels.stream().distinct().toList();
  }

  @Override
  public Source create(String id) {
    return (saved, acceptGap) ->
        new NotifyCapture(
            id, channels, saved, NotifyListener.open(this, QUEUE_BYTES, PROBE_TIMEOUT));
  }

  @Override
  public int connectionsHeld() {
    return 2;
  }

  @Override
  public boolean listens() {
    return true;
  }

  @Override
  public List<String> tracked() {
    return channels.stream().map(channel -> "channel " + channel).toList();
  }

  public static final class Provider implements KindProvider {}
}
