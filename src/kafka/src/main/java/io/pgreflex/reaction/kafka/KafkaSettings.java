package io.pgreflex.reaction.kafka;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import io.pgreflex.event.Hash;
import io.pgreflex.format.FormatSettings;
import io.pgreflex.pipeline.KindName;
import io.pgreflex.pipeline.KindProvider;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.ReactionTarget;
import io.vertx.core.Context;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys of the reaction {@code kafka}.
 *
 * @param topic a template, for events whose metadata names no topic
 * @param key a template in place of the row's key
 * @param properties any of the Kafka producer's own
 */
@KindName("kafka")
public record KafkaSettings(
    String bootstrapServers,
    @Nullable String topic,
    @Nullable String key,
    @JsonUnwrapped FormatSettings formatting,
    Map<String, String> properties)
    implements ReactionSettings {
  @Override
  public Reaction create(Context context) {
    RecordFactory records = new RecordFactory(formatting, topic, key);
    return new KafkaReaction(ProducerSettings.client(bootstrapServers, properties), records);
  }

  @Override
  public ReactionTarget target() {
    return ReactionTarget.of(Hash.hex(bootstrapServers), topic);
  }

  public static final class Provider implements KindProvider {}
}
