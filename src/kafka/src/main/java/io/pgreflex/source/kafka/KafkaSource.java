package io.pgreflex.source.kafka;

import static io.pgreflex.kafka.KafkaClientSettings.WAIT;

import io.pgreflex.event.Bookmark;
import io.pgreflex.fault.Fault;
import io.pgreflex.fault.Finding;
import io.pgreflex.kafka.KafkaClientSettings;
import io.pgreflex.pipeline.BatchReceiver;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.SupervisedThreads;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * One member of a consumer group. This uses Kafka's own consumer: SmallRye's stream polls ahead and
 * decides itself when to pause, whereas {@link WaitingPartitions} and a handover must stop single
 * partitions at an exact offset. Without that stream, SmallRye would only add a thread.
 */
record KafkaSource(
    String id,
    KafkaClientSettings client,
    List<String> topics,
    boolean skipUnreadable,
    OffsetReset reset,
    ReadPositions positions)
    implements SharedSource {
  @Override
  public void serve(BatchReceiver receiver) {
    Map<String, Object> config = client.config(id);
    int pollInterval =
        new ConsumerConfig(config).getInt(ConsumerConfig.MAX_POLL_INTERVAL_MS_CONFIG);
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    KafkaConsumer<byte[], byte[]> consumer = null;
    try (TopicIds ids = new TopicIds(this, client.admin())) {
      consumer = new KafkaConsumer<>(config);
      new ConsumerLoop(this, consumer, ids, receiver, Duration.ofMillis(pollInterval)).run();
    } catch (KafkaException | LinkageError e) {
      throw e.getCause() instanceof Fault ours ? ours : client.fault(e);
    } finally {
      if (consumer != null) {
        close(consumer);
      }
    }
  }

  @Override
  public List<Finding> diagnose(@Nullable Bookmark saved) {
    return client.diagnose(topics).stream().map(Finding::error).toList();
  }

  /** Leaving the group lets the others take over at once, and an interrupt would prevent that. */
  private static void close(KafkaConsumer<byte[], byte[]> consumer) {
    SupervisedThreads.awaitQuietly(
        () -> {
          try {
            consumer.close(CloseOptions.timeout(WAIT));
          } catch (KafkaException e) {
            Logger.getLogger(KafkaSource.class)
                .debug("The Kafka consumer did not close cleanly.", e);
          }
        });
  }
}
