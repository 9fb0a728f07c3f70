package io.pgreflex.reaction.kafka;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.kafka.Client;
import io.pgreflex.pipeline.Claim;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import java.util.List;

/** Writes events to Kafka. */
record Kafka(Client client, Records records) implements Reaction {
  @Override
  public Sink open(Claim claim) {
    return new KafkaSink(client, claim.reaction(), records);
  }

  @Override
  public void check(Relation followed) {
    records.check(followed);
  }

  @Override
  public List<Fault> diagnose() {
    return client.diagnose(List.of());
  }
}
