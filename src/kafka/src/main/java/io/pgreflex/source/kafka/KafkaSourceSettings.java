package io.pgreflex.source.kafka;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.api.Destination;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.kafka.ApiProperties;
import io.pgreflex.kafka.KafkaClientSettings;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.SharedSourceSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the source {@code kafka}.
 *
 * @param groupId the hosts of one group share the partitions
 * @param skipUnreadable whether a record that is no typed event is logged and dropped
 * @param properties any of the Kafka consumer's own
 */
@KindName("kafka")
public record KafkaSourceSettings(
    @Destination String bootstrapServers,
    List<String> topics,
    @Nullable String groupId,
    @Nullable Boolean skipUnreadable,
    @Destination Map<String, String> properties)
    implements SharedSourceSettings {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "enable.auto.commit", "false",
          "allow.auto.create.topics", "false",
          "isolation.level", "read_committed",
          "max.poll.records", "5000",
          "fetch.max.bytes", "8388608",
          "key.deserializer", ByteArrayDeserializer.class.getName(),
          "value.deserializer", ByteArrayDeserializer.class.getName());
  // Under the newer protocol the broker decides these, and the client refuses them.
  private static final Map<String, String> CLASSIC =
      Map.of(
          "partition.assignment.strategy", CooperativeStickyAssignor.class.getName(),
          "session.timeout.ms", "10000",
          "heartbeat.interval.ms", "1000");
  private static final Map<String, String> RESERVED =
      Map.of(
          "group.id", "Use the key groupId.",
          "enable.auto.commit", "An offset is committed once its event is handled or parked.",
          "key.deserializer", "Records are read as the reaction kafka writes them.",
          "value.deserializer", "Records are read as the reaction kafka writes them.");

  public KafkaSourceSettings {
    if (topics.isEmpty()) {
      throw new BadSetting("topics must list at least one topic.", "topics");
    }
    topics.forEach(topic -> KafkaClientSettings.checkTopic(topic, "topics"));
    if (groupId != null && groupId.isBlank()) {
      throw new BadSetting("groupId must not be empty.", "groupId");
    }
  }

  @Override
  public SharedSource create(String id) {
    Map<String, String> defaults = new HashMap<>(DEFAULTS);
    String group = requireNonNullElse(groupId, "pgreflex-" + id);
    defaults.put("group.id", group);
    if (!"consumer".equalsIgnoreCase(properties.get("group.protocol"))) {
      defaults.putAll(CLASSIC);
    }
    KafkaClientSettings client =
        new KafkaClientSettings(
            bootstrapServers, properties, defaults, RESERVED, ConsumerConfig::new);
    var reset = new OffsetReset(properties.getOrDefault("auto.offset.reset", "none").strip());
    return new KafkaSource(
        id, client, topics, Boolean.TRUE.equals(skipUnreadable), reset, new ReadPositions(group));
  }

  @Override
  public void checkFromApi(Map<String, Object> written) {
    ApiProperties.check(written);
  }

  @Override
  public List<String> tracked() {
    return topics.stream().map(topic -> topic + " at " + bootstrapServers).toList();
  }

  @Override
  public Optional<String> renameProblem(String oldId) {
    String problem =
        "Its position is kept by its consumer group, which is named after its id. Give it groupId: pgreflex-%s.";
    return groupId != null ? Optional.empty() : Optional.of(problem.formatted(oldId));
  }

  public static final class Provider implements KindProvider {}
}
