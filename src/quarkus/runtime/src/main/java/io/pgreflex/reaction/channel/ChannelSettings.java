package io.pgreflex.reaction.channel;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.format.EventFormat;
import io.pgreflex.format.FormatSettings;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the reaction {@code channel}.
 *
 * @param channel the name of an incoming channel whose connector is {@code pgreflex}
 * @param maxInFlight how many messages may wait for their acknowledgement at once
 * @param timeoutMs how long one may wait
 */
@KindName("channel")
public record ChannelSettings(
    String channel,
    @JsonUnwrapped FormatSettings formatting,
    @Nullable Integer maxInFlight,
    @Nullable Integer timeoutMs)
    implements ReactionSettings {
  private static final int MAX_IN_FLIGHT = 10_000;

  public ChannelSettings {
    BadSetting.requireBetween(maxInFlight, 1, MAX_IN_FLIGHT, "maxInFlight");
    BadSetting.requireBetween(timeoutMs, 1, Integer.MAX_VALUE, "timeoutMs");
  }

  @Override
  public Reaction create(Context context) {
    EventFormat format = formatting.create();
    int window = requireNonNullElse(maxInFlight, 1);
    Duration timeout = ReactionSettings.timeout(timeoutMs);
    return owner -> new ChannelSink(ChannelRegistry.named(channel), format, window, timeout);
  }

  @Override
  public ReactionTarget target() {
    return ReactionTarget.of("channel", channel);
  }

  public static final class Provider implements KindProvider {}
}
