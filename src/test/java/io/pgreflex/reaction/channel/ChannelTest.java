package io.pgreflex.reaction.channel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.pgreflex.api.Origin;
import io.pgreflex.api.Outage;
import io.pgreflex.host.admin.Admin;
import io.pgreflex.host.admin.DeadLetterAdmin;
import io.pgreflex.testkit.Eventually;
import io.pgreflex.testkit.Samples;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.testkit.TestHost;
import io.smallrye.mutiny.Multi;
import io.smallrye.mutiny.subscription.Cancellable;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.eclipse.microprofile.reactive.messaging.Message;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ChannelTest {
  private final TestHost rig = TestHost.withItems();
  private final String name = "c" + UUID.randomUUID();
  private final List<Message<String>> messages = new CopyOnWriteArrayList<>();
  private volatile Function<Message<String>, ?> answer = Message::ack;
  private final Cancellable subscription =
      Multi.createFrom()
          .publisher(ChannelRegistry.publisher(name))
          .invoke(messages::add)
          .map(message -> answer.apply(message))
          .subscribe()
          .with(unused -> {});

  private String keys() {
    return "kind: channel, channel: " + name;
  }

  private List<Integer> seen() {
    return messages.stream().map(message -> SentBodies.id(message.getPayload())).toList();
  }

  @AfterEach
  void closeRig() {
    rig.close();
  }

  @Test
  void anOutageOrSilenceIsWaitedOutAndANegativeAcknowledgementParks() {
    answer =
        message ->
            switch (messages.size()) {
              case 2 -> message.nack(new IllegalStateException(new Outage("closed")));
              case 3 -> "silence";
              case 4 -> message.nack(new IllegalArgumentException("no twos"));
              default -> message.ack();
            };
    String reaction =
        "reactions: [{id: it, sources: [shop], retryAttempts: 0, timeoutMs: 200, %s}]";
    rig.start(TestHost.SHOP + reaction.formatted(keys()))
        .source
        .sql("INSERT INTO items VALUES (1), (2), (3)");

    Eventually.holds(() -> assertThat(seen()).containsExactly(1, 2, 2, 2, 3));
    DeadLetterAdmin letters = new Admin(rig.config()).letters(List.of(), null, null);
    Eventually.holds(
        () -> assertThat(letters.list(9)).singleElement().asString().contains("no twos"));
    assertThat(messages.get(0).getMetadata(Origin.class).orElseThrow().key())
        .isEqualTo("{\"id\":1}");
  }

  @Test
  void aChannelWithoutASubscriberSaysWhatItNeeds() {
    subscription.cancel();

    assertThatThrownBy(() -> Samples.sink(keys()))
        .hasMessageContaining(name + ".connector=pgreflex");
  }
}
