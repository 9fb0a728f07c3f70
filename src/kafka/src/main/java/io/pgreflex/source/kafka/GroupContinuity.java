package io.pgreflex.source.kafka;

import static io.pgreflex.kafka.KafkaClientSettings.WAIT;
import static java.util.Objects.requireNonNull;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.BatchReceiver;
import io.pgreflex.source.kafka.ReadPositions.ReadPosition;
import io.pgreflex.source.kafka.ResumePoint.Verdict;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.LogTruncationException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;
import org.jboss.logging.Logger;

/**
 * Makes sure that each partition goes on where it left off. Where it cannot, the reactions are
 * marked as having missed changes, and the partition stops unless the user has said to go on.
 */
final class GroupContinuity {
  private static final Logger LOG = Logger.getLogger(GroupContinuity.class);
  private static final String REMEDY =
      "To go on, stop the workers and reset the group's offsets with kafka-consumer-groups, or set auto.offset.reset: earliest under properties.";
  private static final String NO_STATE =
      " The config has no state, so a new group cannot be told from one whose offsets have expired.";

  private final KafkaSource source;
  private final Consumer<byte[], byte[]> consumer;
  private final TopicIds topics;
  private final OffsetCommitter offsets;
  private final BatchReceiver receiver;
  private final Map<TopicPartition, Fault> stopped = new LinkedHashMap<>();
  private String notice = "";

  GroupContinuity(
      KafkaSource source,
      Consumer<byte[], byte[]> consumer,
      TopicIds topics,
      OffsetCommitter offsets,
      BatchReceiver receiver) {
    this.source = source;
    this.consumer = consumer;
    this.topics = topics;
    this.offsets = offsets;
    this.receiver = receiver;
  }

  /** Seeks each newly assigned partition to where it continues. */
  void resume(Collection<TopicPartition> partitions) {
    if (partitions.isEmpty()) {
      return;
    }
    Map<String, TopicDescription> described = topics.describe();
    described.values().forEach(this::recordStart);
    // Our positions are read first, since they are saved after the broker's.
    Map<TopicPartition, ReadPosition> ours = source.positions().load(receiver);
    Map<TopicPartition, OffsetAndMetadata> committed =
        consumer.committed(Set.copyOf(partitions), WAIT);
    for (TopicPartition partition : partitions) {
      TopicDescription topic = described.get(partition.topic());
      if (topic == null) {
        throw Fault.outage("The topic " + partition.topic() + " has just been deleted.");
      }
      String id = idOf(topic);
      OffsetAndMetadata theirs = committed.get(partition);
      ResumePoint next = ResumePoint.of(partition, id, ours.get(partition), theirs);
      boolean same = theirs != null && next.verdict() == Verdict.WHOLE;
      // With the leader's epoch, the consumer notices a log that was cut and has grown again.
      apply(partition, id, next, same ? requireNonNull(theirs).leaderEpoch() : Optional.empty());
    }
  }

  /**
   * Detects a recreated topic, in which a consumer would continue at the same offset. No batch may
   * be in flight.
   */
  void checkTopics() {
    Map<String, TopicDescription> described = topics.describe();
    for (var known : offsets.topicIds().entrySet()) {
      TopicPartition partition = known.getKey();
      TopicDescription topic = described.get(partition.topic());
      if (topic != null && !idOf(topic).equals(known.getValue())) {
        ResumePoint next = ResumePoint.recreated(partition, Verdict.LOST, 0);
        apply(partition, idOf(topic), next, Optional.empty());
      }
    }
  }

  void outOfRange(OffsetOutOfRangeException failure) {
    Map<TopicPartition, String> before = offsets.topicIds();
    checkTopics();
    for (var gone : failure.offsetOutOfRangePartitions().entrySet()) {
      TopicPartition partition = gone.getKey();
      String id = offsets.topicIds().get(partition);
      if (id != null && id.equals(before.get(partition))) {
        apply(partition, id, loss(partition, gone.getValue(), failure), Optional.empty());
      }
    }
  }

  void forget(Collection<TopicPartition> partitions) {
    partitions.forEach(stopped::remove);
    partitions.forEach(offsets::forget);
  }

  Set<TopicPartition> stopped() {
    return stopped.keySet();
  }

  Optional<Fault> fault() {
    return stopped.values().stream().findFirst();
  }

  /** A note for the status, on the last partition that did not resume where it had stopped. */
  String notice() {
    return notice;
  }

  /** When a group first meets a topic, all its partitions count, whichever host gets them. */
  private void recordStart(TopicDescription topic) {
    if (source.positions().load(receiver).keySet().stream()
        .anyMatch(each -> each.topic().equals(topic.name()))) {
      return;
    }
    List<TopicPartition> all =
        topic.partitions().stream()
            .map(each -> new TopicPartition(topic.name(), each.partition()))
            .toList();
    Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(Set.copyOf(all), WAIT);
    // Without state, what is gone from the beginning may be what this group had yet to read.
    boolean fromZero = !receiver.canPark() && source.reset().takesOldest();
    Map<TopicPartition, ReadPosition> starts = new HashMap<>();
    List<TopicPartition> unread = all.stream().filter(each -> committed.get(each) == null).toList();
    for (var start : source.reset().offsets(consumer, unread).entrySet()) {
      starts.put(start.getKey(), new ReadPosition(idOf(topic), fromZero ? 0 : start.getValue()));
    }
    source.positions().save(receiver, starts, false);
  }

  private static String idOf(TopicDescription topic) {
    return topic.topicId().toString();
  }

  private ResumePoint loss(
      TopicPartition partition, long offset, OffsetOutOfRangeException failure) {
    List<TopicPartition> one = List.of(partition);
    long next = requireNonNull(source.reset().offsets(consumer, one).get(partition));
    if (offset < requireNonNull(consumer.beginningOffsets(one, WAIT).get(partition))) {
      String why =
          "Kafka no longer has the records from offset %d of %s, which the group has not read.";
      String doubt = offset == 0 && !receiver.canPark() ? NO_STATE : "";
      return new ResumePoint(Verdict.LOST, next, why.formatted(offset, partition) + doubt);
    }
    OffsetAndMetadata fork =
        failure instanceof LogTruncationException cut
            ? cut.divergentOffsets().get(partition)
            : null;
    String why =
        "Kafka has cut %s back to before offset %d, where the group was, so records may be lost and others come again.";
    long from = fork == null ? next : fork.offset();
    return new ResumePoint(Verdict.LOST, from, why.formatted(partition, offset));
  }

  private void apply(
      TopicPartition partition, String topicId, ResumePoint next, Optional<Integer> epoch) {
    if (next.verdict() != Verdict.WHOLE) {
      receiver.missedChanges(next.why());
    } else if (!next.why().isEmpty()) {
      boolean certain = receiver.canPark() || next.offset() > 0;
      notice = next.why() + (certain ? "" : NO_STATE + " Records may come again.");
      LOG.warnf("Source %s: %s", source.id(), notice);
    }
    consumer.seek(partition, new OffsetAndMetadata(next.offset(), epoch, ""));
    if (next.verdict() == Verdict.LOST && !source.reset().continuesAfterLoss()) {
      consumer.pause(List.of(partition));
      offsets.forget(partition);
      stopped.put(partition, new Fault(FailureCode.CHANGES_MISSED, next.why(), REMEDY));
    } else {
      offsets.start(partition, new ReadPosition(topicId, next.offset()), epoch);
    }
  }
}
