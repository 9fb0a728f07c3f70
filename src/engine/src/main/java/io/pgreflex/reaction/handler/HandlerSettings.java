package io.pgreflex.reaction.handler;

import static io.pgreflex.pipeline.ReactionSettings.timeout;

import io.pgreflex.api.Handler;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.pipeline.FormChoice;
import io.pgreflex.pipeline.FormChoice.Input;
import io.pgreflex.pipeline.FormChoice.Widget;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The keys of a reaction of kind {@code handler}.
 *
 * @param handler the name of the bean
 * @param timeoutMs how long one call may take
 */
@FormChoice(order = 4, title = "Handler", summary = "Call a Java class")
@KindName("handler")
public record HandlerSettings(
    @Input(label = "Handler", widget = Widget.HANDLER) String handler, @Nullable Integer timeoutMs)
    implements ReactionSettings {
  public HandlerSettings {
    if (handler.isBlank()) {
      throw new BadSetting("handler must be the name of a bean.", "handler");
    }
    BadSetting.requireBetween(timeoutMs, 1, Integer.MAX_VALUE, "timeoutMs");
  }

  @Override
  public Reaction create(Context context) {
    return new HandlerReaction(handler, context, timeout(timeoutMs));
  }

  @Override
  public List<String> handlers() {
    return List.of(handler);
  }

  @Override
  public ReactionTarget target() {
    return ReactionTarget.of("handler", handler);
  }

  /** For a step of a workflow. Each sink needs one of its own. */
  public EventProcessor processor(Context context) {
    String id = context.options().id();
    Handler bean = new HandlerReaction(handler, context, timeout(timeoutMs)).find().handler();
    return new HandlerProcessor(id, bean, timeout(timeoutMs), new AbandonedThreads(handler));
  }

  public static final class Provider implements KindProvider {}
}
