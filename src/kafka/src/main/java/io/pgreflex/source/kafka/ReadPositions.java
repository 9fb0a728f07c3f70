package io.pgreflex.source.kafka;

import io.pgreflex.pipeline.BatchReceiver;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;

/**
 * Our own record of a group's offsets. It is in the state database, or without one in the memory of
 * this process. It is never ahead of what the broker has acknowledged.
 */
final class ReadPositions {
  /**
   * @param topicId Kafka's, which tells a topic from an earlier one of the same name
   */
  record ReadPosition(String topicId, long offset) {}

  private final String group;
  private final Map<String, String> remembered = new ConcurrentHashMap<>();

  ReadPositions(String group) {
    this.group = group;
  }

  Map<TopicPartition, ReadPosition> load(BatchReceiver receiver) {
    Map<TopicPartition, ReadPosition> positions = new HashMap<>();
    for (var saved : (receiver.canPark() ? receiver.savedPositions() : remembered).entrySet()) {
      String[] names = saved.getKey().split(" ", 3);
      String[] values = saved.getValue().split(" ", 2);
      if (names[2].equals(group)) {
        positions.put(
            new TopicPartition(names[0], Integer.parseInt(names[1])),
            new ReadPosition(values[0], Long.parseLong(values[1])));
      }
    }
    return positions;
  }

  /**
   * @param replace whether they replace any that are there
   */
  void save(BatchReceiver receiver, Map<TopicPartition, ReadPosition> positions, boolean replace) {
    Map<String, String> texts = new HashMap<>();
    positions.forEach(
        (partition, position) ->
            texts.put(
                partition.topic() + " " + partition.partition() + " " + group,
                position.topicId() + " " + position.offset()));
    if (receiver.canPark()) {
      receiver.savePositions(texts, replace);
    } else {
      texts.forEach(replace ? remembered::put : remembered::putIfAbsent);
    }
  }
}
