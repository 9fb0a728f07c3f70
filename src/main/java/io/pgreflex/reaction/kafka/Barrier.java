package io.pgreflex.reaction.kafka;

import io.pgreflex.kafka.After;
import io.pgreflex.kafka.Client;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;

/**
 * Writes a TRUNCATE, which concerns every key, so that the source {@code kafka} can give it its
 * place among all partitions. It waits for what each holds now, and a tombstone in each of the
 * others makes all that follows wait for it.
 */
record Barrier(Client client, Producer<byte[], byte[]> producer) {
  /** All earlier records must have been acknowledged, and when this returns these are too. */
  void send(ProducerRecord<byte[], byte[]> truncate)
      throws ExecutionException, InterruptedException {
    String topic = truncate.topic();
    List<Integer> partitions =
        producer.partitionsFor(topic).stream().map(PartitionInfo::partition).toList();
    if (partitions.size() > 1) {
      After.put(truncate.headers(), ends(topic, partitions));
    }
    RecordMetadata written = producer.send(truncate).get();
    List<java.util.concurrent.Future<RecordMetadata>> gates = new ArrayList<>();
    for (int partition : partitions) {
      if (partition != written.partition()) {
        var gate = new ProducerRecord<byte[], byte[]>(topic, partition, truncate.key(), null);
        After.put(gate.headers(), Map.of(written.partition(), written.offset() + 1));
        gates.add(producer.send(gate));
      }
    }
    for (var gate : gates) {
      gate.get();
    }
  }

  private Map<Integer, Long> ends(String topic, List<Integer> partitions)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
    partitions.forEach(
        partition -> latest.put(new TopicPartition(topic, partition), OffsetSpec.latest()));
    Admin admin = client.admin();
    try {
      Map<Integer, Long> ends = new TreeMap<>();
      admin
          .listOffsets(latest)
          .all()
          .get()
          .forEach((where, end) -> ends.put(where.partition(), end.offset()));
      return ends;
    } finally {
      admin.close(Duration.ZERO);
    }
  }
}
