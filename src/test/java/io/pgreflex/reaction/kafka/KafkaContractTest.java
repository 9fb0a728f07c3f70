package io.pgreflex.reaction.kafka;

import io.pgreflex.testkit.ReactionContract;
import io.pgreflex.testkit.SentBodies;
import io.pgreflex.testkit.TargetFaults;
import io.pgreflex.testkit.TestBroker;
import java.util.List;

class KafkaContractTest extends ReactionContract implements TargetFaults.Protocol {
  private final TestBroker broker = TestBroker.shared();
  private final String topic = broker.newTopic();

  @Override
  protected String keys() {
    return "kind: kafka, bootstrapServers: '127.0.0.1:%d', topic: %s, properties: {compression.type: none}"
        .formatted(faults.relayTo("127.0.0.1", broker.port(), this), topic);
  }

  @Override
  protected List<Arrival> arrivals() {
    return broker.values(topic).stream()
        .map(value -> new Arrival(SentBodies.id(value), SentBodies.json(value).get("id").asText()))
        .toList();
  }

  @Override
  public boolean confirmsWrite(String request, String answer) {
    return request.contains("\"after\"");
  }

  /** The broker's metadata has its host, followed by its port in four bytes. */
  @Override
  public String readdress(String answer, int relayPort) {
    return answer.replace(advertised(broker.port()), advertised(relayPort));
  }

  private static String advertised(int port) {
    return "127.0.0.1\0\0" + (char) (port >> 8) + (char) (port & 0xFF);
  }
}
