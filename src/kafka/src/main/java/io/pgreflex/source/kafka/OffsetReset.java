package io.pgreflex.source.kafka;

import static io.pgreflex.kafka.KafkaClientSettings.WAIT;
import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.common.TopicPartition;

/**
 * The user's {@code auto.offset.reset}. The consumer itself always has {@code none}, as it would
 * apply any other value silently.
 */
record OffsetReset(String value) {
  private static final String BY_DURATION = "by_duration:";

  /** Whether to go on after records were lost. */
  boolean continuesAfterLoss() {
    return !value.equals("none");
  }

  boolean takesOldest() {
    return !continuesAfterLoss() || value.equals("earliest");
  }

  /** Where a partition starts that has no offset, or none that is usable. */
  Map<TopicPartition, Long> offsets(
      Consumer<?, ?> consumer, Collection<TopicPartition> partitions) {
    if (takesOldest()) {
      return consumer.beginningOffsets(partitions, WAIT);
    }
    Map<TopicPartition, Long> offsets = new HashMap<>(consumer.endOffsets(partitions, WAIT));
    if (value.startsWith(BY_DURATION)) {
      long since =
          Instant.now().minus(Duration.parse(value.substring(BY_DURATION.length()))).toEpochMilli();
      Map<TopicPartition, Long> times =
          partitions.stream().collect(toMap(each -> each, each -> since));
      for (var found : consumer.offsetsForTimes(times, WAIT).entrySet()) {
        if (found.getValue() != null) {
          offsets.put(found.getKey(), found.getValue().offset());
        }
      }
    }
    return offsets;
  }
}
