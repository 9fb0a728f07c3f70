package io.pgreflex.source.kafka;

import static io.pgreflex.kafka.KafkaClientSettings.WAIT;

import io.pgreflex.fault.Fault;
import io.pgreflex.format.EventDecoder;
import io.pgreflex.kafka.KafkaClientSettings;
import io.pgreflex.pipeline.BatchReceiver;
import io.pgreflex.pipeline.EntryStatus;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The loop of a consumer, which has one batch in flight at a time. Meanwhile it polls with all of
 * its partitions paused, so it keeps them however long a reaction takes or is down.
 */
final class ConsumerLoop implements ConsumerRebalanceListener {
  private static final Duration POLL_INTERVAL = Duration.ofMillis(250);

  private final KafkaSource source;
  private final Consumer<byte[], byte[]> consumer;
  private final BatchReceiver receiver;
  private final Duration handover;
  private final WaitingPartitions waiting;
  private final OffsetCommitter offsets;
  private final GroupContinuity continuity;
  private final RecordDecoder decoder;
  private @Nullable PolledBatch inFlight;
  private Optional<Fault> outage = Optional.empty();
  private long probeAt = System.nanoTime();
  private long checkAt = System.nanoTime() + WAIT.toNanos();

  /** The poll interval is how long the group waits for a member to hand over its partitions. */
  ConsumerLoop(
      KafkaSource source,
      Consumer<byte[], byte[]> consumer,
      TopicIds topics,
      BatchReceiver receiver,
      Duration pollInterval) {
    this.source = source;
    this.consumer = consumer;
    this.receiver = receiver;
    this.handover = pollInterval.multipliedBy(3).dividedBy(4);
    this.waiting = new WaitingPartitions(consumer);
    this.offsets = new OffsetCommitter(consumer, source.positions(), receiver);
    this.continuity = new GroupContinuity(source, consumer, topics, offsets, receiver);
    this.decoder = new RecordDecoder(source, receiver, waiting, new EventDecoder(source.id()));
  }

  /** Closing the consumer afterwards revokes its partitions, which commits what is done. */
  void run() {
    consumer.subscribe(source.topics(), this);
    while (!receiver.isStopping()) {
      if (inFlight != null && inFlight.endsWithin(POLL_INTERVAL)) {
        rewind(inFlight);
      }
      if (inFlight == null && outage.isEmpty() && System.nanoTime() - checkAt >= 0) {
        checkTopics();
      }
      offsets.commitSoon(inFlight == null ? Map.of() : inFlight.unfinished());
      ConsumerRecords<byte[], byte[]> records = poll();
      if (!records.isEmpty()) {
        submit(records);
      } else if (System.nanoTime() - probeAt >= 0) {
        outage = probe();
        probeAt = System.nanoTime() + (outage.isEmpty() ? WAIT : POLL_INTERVAL).toNanos();
      }
      EntryStatus status = receiver.status();
      status.note((continuity.notice() + " " + waiting.describe()).strip());
      outage
          .or(continuity::fault)
          .or(waiting::fault)
          .ifPresentOrElse(status::down, receiver::running);
    }
  }

  @Override
  public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
    try {
      continuity.resume(partitions);
    } catch (TimeoutException e) {
      throw source.client().unanswered();
    }
    if (inFlight != null) {
      consumer.pause(partitions);
    }
  }

  /** The next owner starts only when this returns, so a key is never in two hosts at once. */
  @Override
  public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
    try {
      withdraw(partitions);
      offsets.commitNow();
    } finally {
      continuity.forget(partitions);
    }
  }

  @Override
  public void onPartitionsLost(Collection<TopicPartition> partitions) {
    continuity.forget(partitions);
    withdraw(partitions);
  }

  private ConsumerRecords<byte[], byte[]> poll() {
    Set<TopicPartition> paused =
        new HashSet<>(inFlight == null ? waiting.paused() : consumer.assignment());
    paused.addAll(continuity.stopped());
    consumer.resume(consumer.paused().stream().filter(each -> !paused.contains(each)).toList());
    consumer.pause(paused);
    try {
      ConsumerRecords<byte[], byte[]> records =
          consumer.poll(inFlight == null ? POLL_INTERVAL : Duration.ZERO);
      offsets.polled(records);
      return records;
    } catch (OffsetOutOfRangeException gone) {
      continuity.outOfRange(gone);
      return ConsumerRecords.empty();
    }
  }

  private void checkTopics() {
    checkAt = System.nanoTime() + WAIT.toNanos();
    try {
      continuity.checkTopics();
    } catch (Fault fault) {
      // The probe reports a broker that is down, and the group keeps its partitions meanwhile.
      if (fault.kind() != Fault.Kind.OUTAGE) {
        throw fault;
      }
    }
  }

  private void submit(ConsumerRecords<byte[], byte[]> records) {
    outage = Optional.empty();
    try {
      inFlight = decoder.decode(records);
    } catch (RuntimeException | Error e) {
      // Or else closing would commit past records that nobody has seen.
      for (TopicPartition each : records.partitions()) {
        consumer.seek(each, records.records(each).get(0).offset());
      }
      throw e;
    }
    receiver.submit(inFlight.pending());
  }

  private void withdraw(Collection<TopicPartition> leaving) {
    PolledBatch current = inFlight;
    boolean ended = true;
    if (current != null) {
      current.pending().withdraw();
      try {
        ended = current.endsWithin(handover);
      } finally {
        rewind(current);
      }
    }
    waiting.forget(leaving);
    if (!ended) {
      throw Fault.outage(
          "A reaction outlasted max.poll.interval.ms in a rebalance, so it is interrupted.");
    }
  }

  /** Seeks back to a batch's unfinished records. A barrier after them is then read again too. */
  private void rewind(PolledBatch ended) {
    inFlight = null;
    Map<TopicPartition, Long> unfinished = ended.unfinished();
    unfinished.keySet().retainAll(consumer.assignment());
    unfinished.forEach(consumer::seek);
    waiting.forget(unfinished.keySet());
  }

  /** A poll is just as empty when no broker answers, or when a topic is missing. */
  private Optional<Fault> probe() {
    try {
      List<TopicPartition> firsts = new ArrayList<>();
      for (String topic : source.topics()) {
        if (consumer.partitionsFor(topic, WAIT).isEmpty()) {
          return Optional.of(KafkaClientSettings.missing(topic));
        }
        firsts.add(new TopicPartition(topic, 0));
      }
      var unused = consumer.beginningOffsets(firsts, WAIT);
      return probeGroup(firsts);
    } catch (TimeoutException e) {
      return Optional.of(source.client().unanswered());
    }
  }

  /** Without a coordinator the consumer never gets a partition, and says nothing. */
  private Optional<Fault> probeGroup(List<TopicPartition> partitions) {
    try {
      var unused = consumer.committed(Set.copyOf(partitions), WAIT);
      return Optional.empty();
    } catch (TimeoutException e) {
      return Optional.of(
          Fault.outage(
              "Kafka answers, but no broker coordinates the consumer group.",
              "Check the topic __consumer_offsets. With fewer than three brokers, Kafka can create it"
                  + " only if offsets.topic.replication.factor is lowered."));
    }
  }
}
