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
  /** The topic's id is Kafka's, and tells the topic from an earlier one of the same name. */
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

  /** Positions that are already saved are kept, unless {@code replace} is set. */
  void save(BatchReceiver receiver, Map<TopicPartition, ReadPosition> positions, boolean replace) {
    Map<String, String> texts = new HashMap<>();
    for (var each : positions.entrySet()) {
      String key = each.getKey().topic() + " " + each.getKey().partition() + " " + group;
      texts.put(key, each.getValue().topicId() + " " + each.getValue().offset());
    }
    if (receiver.canPark()) {
      receiver.savePositions(texts, replace);
    } else {
      texts.forEach(replace ? remembered::put : remembered::putIfAbsent);
    }
  }
}
