package io.pgreflex.source.kafka;

import io.pgreflex.kafka.Client;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.InvalidOffsetException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jboss.logging.Logger;

/**
 * Commits how far each partition is done. A commit that fails only makes events come again, so it
 * is tried anew with the next.
 */
final class Offsets {
  private static final Logger LOG = Logger.getLogger(Offsets.class);

  private final Consumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, OffsetAndMetadata> sent = new HashMap<>();

  Offsets(Consumer<byte[], byte[]> consumer) {
    this.consumer = consumer;
  }

  /**
   * @param unfinished where the partitions stand that have been read further than they are done
   */
  void commitSoon(Map<TopicPartition, Long> unfinished) {
    Map<TopicPartition, OffsetAndMetadata> offsets = reached(unfinished);
    offsets.entrySet().removeAll(sent.entrySet());
    if (!offsets.isEmpty()) {
      sent.putAll(offsets);
      consumer.commitAsync(
          offsets,
          (committed, failure) -> {
            if (failure != null) {
              LOG.debug("Kafka refused a commit.", failure);
              sent.clear();
            }
          });
    }
  }

  /** All that has been read must be done. */
  void commitNow() {
    try {
      consumer.commitSync(reached(Map.of()), Duration.ofMillis(Client.WAIT_MS));
    } catch (KafkaException e) {
      LOG.debug("Kafka refused a commit.", e);
    }
  }

  /** The consumer's own position also passes what gave no event, which a gate may wait for. */
  private Map<TopicPartition, OffsetAndMetadata> reached(Map<TopicPartition, Long> unfinished) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (TopicPartition partition : consumer.assignment()) {
      try {
        Long first = unfinished.get(partition);
        offsets.put(
            partition,
            new OffsetAndMetadata(
                first != null ? first : consumer.position(partition, Duration.ZERO)));
      } catch (TimeoutException | InvalidOffsetException notYetKnown) {
        sent.remove(partition);
      }
    }
    return offsets;
  }
}
