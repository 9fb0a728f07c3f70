package io.pgreflex.source.kafka;

import io.pgreflex.fault.Fault;
import io.pgreflex.kafka.OrderingHeader;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/** The partitions that wait at a record, while the others flow. */
final class WaitingPartitions {
  private final Consumer<byte[], byte[]> consumer;
  // By partition, the offsets that the group must commit first; see OrderingHeader.
  private final Map<TopicPartition, Map<TopicPartition, Long>> waiting = new HashMap<>();
  private final Map<TopicPartition, Fault> blocked = new LinkedHashMap<>();

  WaitingPartitions(Consumer<byte[], byte[]> consumer) {
    this.consumer = consumer;
  }

  /** Whether the record has to wait. Its partition is then read again from there. */
  boolean mustWait(TopicPartition partition, ConsumerRecord<?, ?> record) {
    Map<Integer, Long> after = OrderingHeader.of(record.headers());
    if (after.isEmpty()) {
      return false;
    }
    Map<TopicPartition, Long> needed = new HashMap<>();
    for (var other : consumer.partitionsFor(record.topic())) {
      long offset = after.getOrDefault(other.partition(), 0L);
      if (offset > 0 && other.partition() != record.partition()) {
        needed.put(new TopicPartition(record.topic(), other.partition()), offset);
      }
    }
    if (areCommitted(needed)) {
      return false;
    }
    consumer.seek(partition, record.offset());
    waiting.put(partition, needed);
    return true;
  }

  /** Stops a partition at a record that only another config can get past. */
  void block(TopicPartition partition, long offset, Fault why) {
    consumer.seek(partition, offset);
    blocked.put(partition, why);
  }

  /** The partitions that still wait. */
  Set<TopicPartition> paused() {
    waiting.values().removeIf(this::areCommitted);
    Set<TopicPartition> closed = new HashSet<>(waiting.keySet());
    closed.addAll(blocked.keySet());
    return closed;
  }

  Optional<Fault> fault() {
    return blocked.values().stream().findFirst();
  }

  /** A note for the source's status. */
  String describe() {
    return waiting.isEmpty()
        ? ""
        : waiting.keySet() + " wait for the other partitions, at a TRUNCATE or a changed key.";
  }

  void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(waiting::remove);
    partitions.forEach(blocked::remove);
  }

  private boolean areCommitted(Map<TopicPartition, Long> needed) {
    Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(needed.keySet());
    return needed.entrySet().stream()
        .allMatch(
            need -> {
              OffsetAndMetadata reached = committed.get(need.getKey());
              return reached != null && reached.offset() >= need.getValue();
            });
  }
}
