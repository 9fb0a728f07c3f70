package io.pgreflex.source.kafka;

import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.PendingBatch;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.kafka.common.TopicPartition;

/**
 * The events of one poll, while the reactions handle them.
 *
 * @param places where each event of the batch came from
 */
record PolledBatch(PendingBatch pending, List<PolledBatch.Place> places) {
  record Place(TopicPartition partition, long offset) {}

  /** For each partition with events that are not done, the offset of the first. */
  Map<TopicPartition, Long> unfinished() {
    Map<TopicPartition, Long> offsets = new HashMap<>();
    for (Place place : places.subList(pending.done(), places.size())) {
      offsets.putIfAbsent(place.partition, place.offset);
    }
    return offsets;
  }

  boolean endsWithin(Duration time) {
    try {
      var unused = pending.end().get(time.toMillis(), TimeUnit.MILLISECONDS);
      return true;
    } catch (TimeoutException | ExecutionException e) {
      return false;
    } catch (InterruptedException e) {
      throw Fault.interrupted();
    }
  }
}
