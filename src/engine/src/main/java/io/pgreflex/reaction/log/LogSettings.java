package io.pgreflex.reaction.log;

import io.pgreflex.pipeline.FormChoice;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.template.Route;
import io.pgreflex.template.Routes;
import io.pgreflex.template.TextTemplate;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The keys of the reaction {@code log}. */
@FormChoice(order = 1, title = "Log", summary = "Print each change")
@KindName("log")
public record LogSettings(@Nullable Route defaultTemplate, Map<String, Route> routes)
    implements ReactionSettings {
  private static final OutputStream UNBUFFERED = new FileOutputStream(FileDescriptor.out);

  @Override
  public Reaction create(Context context) {
    ReactionOptions options = context.options();

    return new LogReaction(
        Routes.of(
            defaultTemplate, routes, options.queries(), options.sources(), TextTemplate::compile),
        System.out,
        UNBUFFERED);
  }

  @Override
  public ReactionTarget target() {
    return ReactionTarget.NOWHERE;
  }

  public static final class Provider implements KindProvider {}
}
