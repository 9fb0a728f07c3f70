package io.pgreflex.reaction.channel;

import io.pgreflex.api.Origin;
import io.pgreflex.api.Outage;
import io.pgreflex.testkit.ReactionContract;
import io.pgreflex.testkit.SentBodies;
import io.smallrye.mutiny.Multi;
import java.util.UUID;
import java.util.concurrent.CompletionStage;
import org.eclipse.microprofile.reactive.messaging.Message;

class ChannelContractTest extends ReactionContract {
  @Override
  protected String keys() {
    String name = "c" + UUID.randomUUID();
    Multi.createFrom()
        .publisher(ChannelRegistry.publisher(name))
        .map(this::answer)
        .subscribe()
        .with(unused -> {});
    return "kind: channel, channel: " + name;
  }

  private CompletionStage<Void> answer(Message<String> message) {
    try {
      receive(
          SentBodies.id(message.getPayload()),
          message.getMetadata(Origin.class).orElseThrow().id());
      return message.ack();
    } catch (Outage e) {
      return message.nack(e);
    }
  }
}
