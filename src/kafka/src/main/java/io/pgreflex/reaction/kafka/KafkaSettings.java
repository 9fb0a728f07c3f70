package io.pgreflex.reaction.kafka;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.api.Destination;
import io.pgreflex.event.Hash;
import io.pgreflex.format.FormatSettings;
import io.pgreflex.kafka.ApiProperties;
import io.pgreflex.pipeline.FormChoice;
import io.pgreflex.pipeline.FormChoice.Input;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the reaction {@code kafka}.
 *
 * @param topic a template, for events whose metadata names no topic
 * @param key a template in place of the row's key
 * @param properties any of the Kafka producer's own
 */
@FormChoice(order = 7, title = "Kafka", summary = "Produce to a topic")
@KindName("kafka")
public record KafkaSettings(
    @Input(label = "Brokers", placeholder = "localhost:9092") @Destination String bootstrapServers,
    @Input(label = "Topic", placeholder = "One for each table") @Nullable String topic,
    @Nullable String key,
    @JsonUnwrapped FormatSettings formatting,
    @Destination Map<String, String> properties)
    implements ReactionSettings {
  @Override
  public Reaction create(Context context) {
    RecordFactory records = new RecordFactory(formatting, topic, key);
    return new KafkaReaction(ProducerSettings.client(bootstrapServers, properties), records);
  }

  @Override
  public void checkFromApi(Map<String, Object> written) {
    ApiProperties.check(written);
  }

  @Override
  public ReactionTarget target() {
    return ReactionTarget.of(Hash.hex(bootstrapServers), topic);
  }

  public static final class Provider implements KindProvider {}
}
