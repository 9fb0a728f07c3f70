package io.pgreflex.reaction.kafka;

import io.pgreflex.testkit.Bodies;
import io.pgreflex.testkit.Broker;
import io.pgreflex.testkit.ReactionContract;
import java.util.List;

class KafkaContractTest extends ReactionContract {
  private final Broker broker = Broker.shared();
  private final String topic = broker.newTopic();

  @Override
  protected String keys() {
    return "kind: kafka, bootstrapServers: '%s', topic: %s".formatted(broker.address(), topic);
  }

  @Override
  protected List<Integer> seen() {
    return broker.values(topic).stream().map(Bodies::id).toList();
  }
}
