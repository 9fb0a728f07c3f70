package io.pgreflex.reaction.channel;

import io.pgreflex.api.Origin;
import io.pgreflex.fault.Fault;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.MultiEmitter;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Flow;
import org.eclipse.microprofile.reactive.messaging.Message;

/**
 * Connects a reaction to the subscriber of a channel. They find each other by name, since the
 * container wires its channels before a host starts, and again on each reload in dev mode.
 */
public final class ChannelRegistry {
  private static final Map<String, ChannelRegistry> OPEN = new ConcurrentHashMap<>();

  private final String name;
  private final MultiEmitter<? super Message<String>> emitter;

  private ChannelRegistry(String name, MultiEmitter<? super Message<String>> emitter) {
    this.name = name;
    this.emitter = emitter;
  }

  /** The messages for a channel. They go to the latest subscriber. */
  public static Flow.Publisher<Message<String>> publisher(String name) {
    return Multi.createFrom()
        .emitter(
            emitter -> {
              ChannelRegistry channel = new ChannelRegistry(name, emitter);
              OPEN.put(name, channel);
              emitter.onTermination(() -> OPEN.remove(name, channel));
            });
  }

  static ChannelRegistry named(String name) {
    ChannelRegistry channel = OPEN.get(name);
    if (channel == null) {
      throw Fault.setup(
          "Nothing listens to the channel " + name + ".",
          ("It needs a project with quarkus-messaging, an @Incoming(\"%1$s\") method and"
                  + " mp.messaging.incoming.%1$s.connector=pgreflex. A subscriber that has failed"
                  + " needs a restart.")
              .formatted(name));
    }
    return channel;
  }

  String name() {
    return name;
  }

  /** Completes on the acknowledgement, or fails with the reason of a negative one. */
  CompletableFuture<Void> send(String payload, Origin origin) {
    if (emitter.isCancelled()) {
      throw Fault.outage("The subscriber of the channel " + name + " has gone.");
    }
    CompletableFuture<Void> outcome = new CompletableFuture<>();
    emitter.emit(
        Message.of(payload)
            .addMetadata(origin)
            .withAck(() -> settled(outcome.complete(null)))
            .withNack(reason -> settled(outcome.completeExceptionally(reason))));
    return outcome;
  }

  private static CompletableFuture<Void> settled(boolean unusedFirst) {
    return CompletableFuture.completedFuture(null);
  }
}
