package io.pgreflex.reaction.kafka;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.kafka.KafkaClientSettings;
import io.pgreflex.pipeline.CheckpointOwner;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.Sink;
import java.util.List;

/** Writes events to Kafka. */
record KafkaReaction(KafkaClientSettings client, RecordFactory records) implements Reaction {
  @Override
  public Sink open(CheckpointOwner owner) {
    return new KafkaSink(client, owner.reaction(), records);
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
