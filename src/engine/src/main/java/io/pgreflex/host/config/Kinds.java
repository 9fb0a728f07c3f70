package io.pgreflex.host.config;

import io.pgreflex.host.definition.Definition;
import io.pgreflex.host.definition.DefinitionCategory;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.reaction.channel.ChannelSettings;
import io.pgreflex.reaction.handler.HandlerSettings;
import io.pgreflex.reaction.http.HttpSettings;
import io.pgreflex.reaction.kafka.KafkaSettings;
import io.pgreflex.reaction.log.LogSettings;
import io.pgreflex.reaction.script.ScriptSettings;
import io.pgreflex.reaction.storedproc.StoredProcSettings;
import io.pgreflex.reaction.table.KeptTableSettings;
import io.pgreflex.reaction.valkey.ValkeySettings;
import io.pgreflex.source.cloudevents.CloudEventsSettings;
import io.pgreflex.source.kafka.KafkaSourceSettings;
import io.pgreflex.source.notify.NotifySettings;
import io.pgreflex.source.outbox.OutboxSettings;
import io.pgreflex.source.poll.PollSettings;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import java.util.Map;
import java.util.stream.Stream;

/** Each {@code kind} that a config may name, with the record that holds its keys. */
public final class Kinds {
  static final Map<String, Class<? extends SourceSettings>> SOURCES =
      Map.ofEntries(
          Map.entry("cloudevents", CloudEventsSettings.class),
          Map.entry("kafka", KafkaSourceSettings.class),
          Map.entry("postgres", PostgresSourceSettings.class),
          Map.entry("postgres-notify", NotifySettings.class),
          Map.entry("postgres-outbox", OutboxSettings.class),
          Map.entry("postgres-poll", PollSettings.class));

  static final Map<String, Class<? extends ReactionSettings>> REACTIONS =
      Map.ofEntries(
          Map.entry("channel", ChannelSettings.class),
          Map.entry("handler", HandlerSettings.class),
          Map.entry("http", HttpSettings.class),
          Map.entry("kafka", KafkaSettings.class),
          Map.entry("log", LogSettings.class),
          Map.entry("postgres-table", KeptTableSettings.class),
          Map.entry("script", ScriptSettings.class),
          Map.entry("storedproc-postgres", StoredProcSettings.class),
          Map.entry("valkey", ValkeySettings.class),
          Map.entry("workflow", WorkflowSettings.class));

  private Kinds() {}

  /** Whether it has the keys of a connection. */
  public static boolean takesConnection(Definition definition) {
    String kind = String.valueOf(definition.text("kind"));
    Class<?> type =
        (definition.category() == DefinitionCategory.SOURCE ? SOURCES : REACTIONS).get(kind);
    return type == null
        ? definition.category() == DefinitionCategory.CONNECTION
        : Stream.of(type.getRecordComponents())
            .anyMatch(part -> part.getType() == ConnectionSettings.class);
  }
}
