package io.pgreflex.source.kafka;

import static io.pgreflex.kafka.KafkaClientSettings.WAIT;

import io.pgreflex.pipeline.BatchReceiver;
import io.pgreflex.source.kafka.ReadPositions.ReadPosition;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jboss.logging.Logger;

/**
 * Commits how far each partition is done, and then keeps our own record of it. A commit that fails
 * only makes events come again, so it is tried again with the next.
 */
final class OffsetCommitter {
  private static final Logger LOG = Logger.getLogger(OffsetCommitter.class);
  private static final long SAVE_EVERY_NANOS = Duration.ofSeconds(1).toNanos();

  /** A partition that is being read, from its start or its last loss on. */
  private static final class AssignedPartition {
    final String topicId;
    Optional<Integer> leaderEpoch;

    AssignedPartition(String topicId, Optional<Integer> leaderEpoch) {
      this.topicId = topicId;
      this.leaderEpoch = leaderEpoch;
    }
  }

  private final Consumer<byte[], byte[]> consumer;
  private final ReadPositions positions;
  private final BatchReceiver receiver;
  private final Map<TopicPartition, AssignedPartition> assigned = new HashMap<>();
  private final Map<TopicPartition, OffsetAndMetadata> sent = new HashMap<>();
  private final Map<TopicPartition, ReadPosition> unsaved = new HashMap<>();
  private long savedAt = System.nanoTime();

  OffsetCommitter(
      Consumer<byte[], byte[]> consumer, ReadPositions positions, BatchReceiver receiver) {
    this.consumer = consumer;
    this.positions = positions;
    this.receiver = receiver;
  }

  /** Only a partition that has been started is committed. */
  void start(TopicPartition partition, ReadPosition from, Optional<Integer> leaderEpoch) {
    assigned.put(partition, new AssignedPartition(from.topicId(), leaderEpoch));
    sent.remove(partition);
    unsaved.put(partition, from);
    // Our position must move back before the group's does, or the broker would seem restored.
    savedAt = System.nanoTime() - SAVE_EVERY_NANOS;
  }

  void forget(TopicPartition partition) {
    assigned.remove(partition);
    unsaved.remove(partition);
  }

  Map<TopicPartition, String> topicIds() {
    Map<TopicPartition, String> ids = new HashMap<>();
    assigned.forEach((partition, state) -> ids.put(partition, state.topicId));
    return ids;
  }

  void polled(ConsumerRecords<?, ?> records) {
    for (var next : records.nextOffsets().entrySet()) {
      AssignedPartition state = assigned.get(next.getKey());
      if (state != null) {
        state.leaderEpoch = next.getValue().leaderEpoch();
      }
    }
  }

  /** {@code unfinished} says where each partition stands that is read further than it is done. */
  void commitSoon(Map<TopicPartition, Long> unfinished) {
    if (System.nanoTime() - savedAt >= SAVE_EVERY_NANOS) {
      save();
    }
    Map<TopicPartition, OffsetAndMetadata> offsets = reached(unfinished);
    offsets.entrySet().removeAll(sent.entrySet());
    if (!offsets.isEmpty()) {
      sent.putAll(offsets);
      Map<TopicPartition, AssignedPartition> then = Map.copyOf(assigned);
      consumer.commitAsync(
          offsets,
          (committed, failure) -> {
            if (failure == null) {
              acknowledged(offsets, then);
            } else {
              LOG.debug("Kafka refused a commit.", failure);
              sent.clear();
            }
          });
    }
  }

  /** Call this only when every record that was read is done. */
  void commitNow() {
    save();
    Map<TopicPartition, OffsetAndMetadata> offsets = reached(Map.of());
    try {
      consumer.commitSync(offsets, WAIT);
      acknowledged(offsets, assigned);
    } catch (KafkaException e) {
      LOG.debug("Kafka refused a commit.", e);
    }
    save();
  }

  private void save() {
    savedAt = System.nanoTime();
    positions.save(receiver, unsaved, true);
    unsaved.clear();
  }

  /** An answer counts only for a partition that has not been restarted since its commit. */
  private void acknowledged(
      Map<TopicPartition, OffsetAndMetadata> offsets, Map<TopicPartition, AssignedPartition> then) {
    for (var each : offsets.entrySet()) {
      AssignedPartition state = assigned.get(each.getKey());
      if (state != null && state.equals(then.get(each.getKey()))) {
        unsaved.put(each.getKey(), new ReadPosition(state.topicId, each.getValue().offset()));
      }
    }
  }

  /** The consumer's own position also passes what gave no event, which a barrier may wait for. */
  private Map<TopicPartition, OffsetAndMetadata> reached(Map<TopicPartition, Long> unfinished) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    assigned.forEach(
        (partition, state) -> {
          try {
            Long first = unfinished.get(partition);
            long offset = first != null ? first : consumer.position(partition, Duration.ZERO);
            String stamp = ResumePoint.stamp(state.topicId);
            offsets.put(partition, new OffsetAndMetadata(offset, state.leaderEpoch, stamp));
          } catch (TimeoutException | InvalidOffsetException notYetKnown) {
            sent.remove(partition);
          }
        });
    return offsets;
  }
}
