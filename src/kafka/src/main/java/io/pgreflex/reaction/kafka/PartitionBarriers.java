package io.pgreflex.reaction.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.kafka.KafkaClientSettings;
import io.pgreflex.kafka.OrderingHeader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;

/**
 * Gives each TRUNCATE and each change of a key in one batch its place among all partitions, for the
 * source {@code kafka}. Such events go between two barriers. A barrier is a tombstone in each
 * partition, which waits for all that the topic held before it.
 */
final class PartitionBarriers {
  // No row has it, so compaction removes none for a barrier's sake.
  private static final byte[] KEY = "pgreflex-barrier".getBytes(UTF_8);

  private final KafkaClientSettings client;
  private final Producer<byte[], byte[]> producer;
  private final Runnable awaitAnswers;
  private final Consumer<SendFailure> failures;
  private final Map<String, UnorderedRun> open = new HashMap<>();

  PartitionBarriers(
      KafkaClientSettings client,
      Producer<byte[], byte[]> producer,
      Runnable awaitAnswers,
      Consumer<SendFailure> failures) {
    this.client = client;
    this.producer = producer;
    this.awaitAnswers = awaitAnswers;
    this.failures = failures;
  }

  /** Writes a barrier, if one must come before this event. */
  void before(int index, Event event, String topic) {
    UnorderedRun run = open.get(topic);
    if (run == null ? !UnorderedRun.spansKeys(event) : run.admits(event)) {
      return;
    }
    open.remove(topic);
    if (write(topic, run == null ? index : run.start()) && UnorderedRun.spansKeys(event)) {
      open.put(topic, new UnorderedRun(index, event));
    }
  }

  /** Ends the batch, also after a failure, as the next one knows nothing of it. */
  void finish() {
    open.forEach((topic, run) -> write(topic, run.start()));
  }

  /** If this fails, the batch must come again from the event at {@code index}. */
  private boolean write(String topic, int index) {
    Exception failure;
    try {
      List<PartitionInfo> partitions = producer.partitionsFor(topic);
      if (partitions.size() > 1) {
        awaitAnswers.run();
        send(topic, ends(partitions));
      }
      return true;
    } catch (ExecutionException e) {
      failure = e.getCause() instanceof Exception cause ? cause : e;
    } catch (KafkaException | IllegalStateException e) {
      failure = e;
    } catch (InterruptedException e) {
      failure = Fault.interrupted();
    }
    failures.accept(new SendFailure(index, topic, failure));
    return false;
  }

  private void send(String topic, Map<Integer, Long> ends)
      throws ExecutionException, InterruptedException {
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    for (int partition : ends.keySet()) {
      var tombstone = new ProducerRecord<byte[], byte[]>(topic, partition, KEY, null);
      OrderingHeader.put(tombstone.headers(), ends);
      sent.add(producer.send(tombstone));
    }
    for (var each : sent) {
      each.get();
    }
  }

  private Map<Integer, Long> ends(List<PartitionInfo> partitions)
      throws ExecutionException, InterruptedException {
    Map<TopicPartition, OffsetSpec> latest = new HashMap<>();
    for (PartitionInfo each : partitions) {
      latest.put(new TopicPartition(each.topic(), each.partition()), OffsetSpec.latest());
    }
    Admin admin = client.admin();
    try {
      Map<Integer, Long> ends = new TreeMap<>();
      var offsets = admin.listOffsets(latest).all().get();
      offsets.forEach((where, end) -> ends.put(where.partition(), end.offset()));
      return ends;
    } finally {
      admin.close(Duration.ZERO);
    }
  }
}
