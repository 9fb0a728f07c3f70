package io.pgreflex.reaction.handler;

import static java.util.Objects.requireNonNull;

import io.pgreflex.api.Description;
import io.pgreflex.api.Handler;
import io.pgreflex.api.ReactionKind;
import io.pgreflex.event.Event;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Redactor;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.Rejection;
import io.pgreflex.pipeline.Sink;
import java.time.Duration;
import java.util.List;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The settings of a user's {@link ReactionKind}, whose handlers run like those of kind handler. */
public record CustomSettings<S extends Record>(
    ReactionKind<S> kind, S own, Keys keys, Redactor secrets) implements ReactionSettings {
  /** The keys that every such kind has besides its own. */
  public record Keys(
      @Description("How long one call may take. Default: 30000.") @Nullable Integer timeoutMs) {
    public Keys {
      BadSetting.requireBetween(timeoutMs, 1, Integer.MAX_VALUE, "timeoutMs");
    }
  }

  @Override
  public Reaction create(Context context) {
    AbandonedThreads abandoned = new AbandonedThreads(kind.name());
    return new Reaction() {
      @Override
      public Sink open(CheckpointOwner owner) {
        // Checked first, since a sink that is refused would leave its handler open.
        abandoned.requireFew();
        Handler handler = connect();
        Duration timeout = ReactionSettings.timeout(keys.timeoutMs);
        return new ClosingSink(
            new HandlerSink(owner.reaction(), handler, timeout, abandoned, secrets),
            handler,
            secrets);
      }

      @Override
      public List<Fault> diagnose() {
        try {
          kind.check(own);
          return List.of();
        } catch (Exception | LinkageError e) {
          return List.of(Fault.setup("Its check has failed: " + secrets.hide(e), ""));
        }
      }
    };
  }

  /** Without the user's record, whose text would show its secrets. */
  @Override
  public String toString() {
    return kind.name();
  }

  private Handler connect() {
    try {
      return requireNonNull(kind.open(own), "open returned null");
    } catch (Exception | LinkageError e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      throw Fault.outage(
          "The kind %s cannot open its target: %s".formatted(kind.name(), secrets.hide(e)));
    }
  }

  private record ClosingSink(Sink calls, Handler handler, Redactor secrets) implements Sink {
    @Override
    public void write(List<Event> events, boolean more) throws Rejection {
      calls.write(events, more);
    }

    @Override
    public void close() {
      calls.close();
      try {
        if (handler instanceof AutoCloseable closeable) {
          closeable.close();
        }
      } catch (Exception e) {
        Logger.getLogger(CustomSettings.class)
            .warn("A handler did not close cleanly.", secrets.hide(e));
      }
    }
  }
}
