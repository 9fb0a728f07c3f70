package io.pgreflex.reaction.script;

import io.pgreflex.event.Event;
import io.pgreflex.pipeline.EventProcessor;
import io.pgreflex.pipeline.Rejection;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Calls a script for a workflow's step, and returns the result of its {@code main}. */
final class ScriptProcessor implements EventProcessor {
  private final Supplier<ScriptSink> opener;
  private @Nullable ScriptSink sink;

  ScriptProcessor(Supplier<ScriptSink> opener) {
    this.opener = opener;
  }

  @Override
  public Optional<Body> process(Event event) throws Rejection {
    if (sink == null) {
      sink = opener.get();
    }
    return Optional.ofNullable(sink.call(event)).map(Body::of);
  }

  @Override
  public void close() {
    if (sink != null) {
      sink.close();
    }
  }
}
