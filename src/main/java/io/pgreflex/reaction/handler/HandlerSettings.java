package io.pgreflex.reaction.handler;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Handler;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a reaction of kind {@code handler}.
 *
 * @param handler the name of the bean
 * @param timeoutMs how long one call may take
 */
public record HandlerSettings(String handler, @Nullable Integer timeoutMs)
    implements ReactionSettings {
  private static final int DEFAULT_TIMEOUT_MS = 30_000;

  public HandlerSettings {
    if (handler.isBlank()) {
      throw new BadSetting("handler must be the name of a bean.", "handler");
    }
    BadSetting.requireBetween(timeoutMs, 1, Integer.MAX_VALUE, "timeoutMs");
  }

  @Override
  public Reaction create(Context context) {
    Duration timeout = Duration.ofMillis(requireNonNullElse(timeoutMs, DEFAULT_TIMEOUT_MS));
    Strays strays = new Strays(handler);
    return claim -> new HandlerSink(claim.reaction(), find(context), timeout, strays);
  }

  private Handler find(Context context) {
    if (context.beans().apply(handler) instanceof Handler bean) {
      return bean;
    }
    throw new Fault(
        Fault.Kind.CONFIG,
        "No handler is named " + handler + ".",
        "Give @Named(\"%s\") to a bean that implements %s."
            .formatted(handler, Handler.class.getName()));
  }
}
