package io.pgreflex.source.kafka;

import io.pgreflex.source.kafka.ReadPositions.ReadPosition;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Where a partition goes on, judged from the group's offset and from our own record of it.
 *
 * @param why whole sentences, or empty if the two agree
 */
record ResumePoint(Verdict verdict, long offset, String why) {
  enum Verdict {
    /** Nothing is lost, though records may come again. */
    WHOLE,
    /** Someone has chosen an offset that leaves records out. */
    SKIPPED,
    /** Records may be lost, and nobody has said to go on. */
    LOST
  }

  // Our commits bear this and the topic's id. Those of Kafka's tools and of release 0.1.0 do not.
  private static final String STAMP = "pgreflex ";

  static String stamp(String topicId) {
    return STAMP + topicId;
  }

  /** {@code ours} is null for a partition that was added since the group began. */
  static ResumePoint of(
      TopicPartition partition,
      String topicId,
      @Nullable ReadPosition ours,
      @Nullable OffsetAndMetadata committed) {
    boolean otherTopic = ours != null && !ours.topicId().equals(topicId);
    if (committed == null) {
      long offset = ours == null ? 0 : ours.offset();
      String why = "The group has no offset for %s, and reads from offset %d.";
      return otherTopic
          ? recreated(partition, Verdict.LOST, 0)
          : new ResumePoint(Verdict.WHOLE, offset, why.formatted(partition, offset));
    }
    long offset = committed.offset();
    boolean stamped = committed.metadata().startsWith(STAMP);
    if (stamped && !committed.metadata().equals(stamp(topicId))) {
      return recreated(partition, Verdict.LOST, 0);
    }
    if (otherTopic && !stamped) {
      return recreated(partition, Verdict.SKIPPED, offset);
    }
    boolean onward = stamped && ours != null && offset > ours.offset();
    if (ours == null || otherTopic || offset == ours.offset() || onward) {
      return new ResumePoint(Verdict.WHOLE, offset, "");
    }
    String move = "from offset %d to %d of %s".formatted(ours.offset(), offset, partition);
    if (stamped) {
      String why = "Kafka has gone back %s, as after a restore, so it may have lost records too.";
      return new ResumePoint(Verdict.LOST, offset, why.formatted(move));
    }
    return offset > ours.offset()
        ? new ResumePoint(Verdict.SKIPPED, offset, "The group was moved " + move + ".")
        : new ResumePoint(
            Verdict.WHOLE, offset, "The group was moved " + move + ", so records come again.");
  }

  static ResumePoint recreated(TopicPartition partition, Verdict verdict, long offset) {
    String why =
        "The topic %s was deleted and created again, so any records that the group had not read are lost.";
    return new ResumePoint(verdict, offset, why.formatted(partition.topic()));
  }
}
