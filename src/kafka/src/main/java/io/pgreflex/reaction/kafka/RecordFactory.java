package io.pgreflex.reaction.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.CommonRemedies;
import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.format.EncodedEvent;
import io.pgreflex.format.EventFormat;
import io.pgreflex.format.FormatSettings;
import io.pgreflex.format.MessageHeaders;
import io.pgreflex.kafka.KafkaClientSettings;
import io.pgreflex.template.TextTemplate;
import io.pgreflex.trace.Traces;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.jspecify.annotations.Nullable;

/** Makes the records of an event. */
final class RecordFactory {
  private static final String CONTENT_TYPE = "content-type";

  private final EventFormat format;
  private final boolean typed;
  private final @Nullable String fixedTopic;
  private final @Nullable TextTemplate topic;
  private final @Nullable TextTemplate key;

  RecordFactory(FormatSettings formatting, @Nullable String topic, @Nullable String key) {
    this.format = formatting.create();
    this.typed = formatting.isTyped();
    this.fixedTopic = topic == null || topic.contains("{{") ? null : topic;
    this.topic = topic == null ? null : TextTemplate.ofSetting(topic, "topic");
    this.key = key == null ? null : TextTemplate.ofSetting(key, "key");
    if (fixedTopic != null) {
      KafkaClientSettings.checkTopic(fixedTopic, "topic");
    }
  }

  void check(Relation followed) {
    Stream.of(topic, key).filter(Objects::nonNull).forEach(template -> template.check(followed));
  }

  /** Whether the config names this topic, so that no event is to blame for it. */
  boolean isFixed(String name) {
    return name.equals(fixedTopic);
  }

  /** Whether the source kafka can read the records, and so needs {@link PartitionBarriers}. */
  boolean areTyped() {
    return typed;
  }

  List<ProducerRecord<byte[], byte[]>> of(Event event) {
    List<EncodedEvent> messages = format.encode(event);
    if (messages.isEmpty()) {
      return List.of();
    }
    if (key == null && format.lacksKey(event)) {
      // Any other key would miss the row's partition, or erase another row of a compacted topic.
      throw new Fault(
          FailureCode.BAD_DATA,
          "A delete of %s lacks the columns of its record's key, as they are not in the replica identity."
              .formatted(event.relation().label()),
          "Give the reaction a key, or " + CommonRemedies.SET_FULL);
    }
    MessageHeaders metadata = MessageHeaders.of(event);
    String name = topic(event, metadata);
    // A TRUNCATE has no row for a template to read.
    boolean ownKey = event.operation() == Operation.TRUNCATE || metadata.get("key") != null;
    byte[] given = key == null || ownKey ? null : key.render(event, text -> text).getBytes(UTF_8);
    List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>(messages.size());
    for (EncodedEvent encoded : messages) {
      var record =
          new ProducerRecord<>(name, given != null ? given : encoded.key(), encoded.body());
      metadata.headers().forEach((header, value) -> set(record, header, value));
      Traces.current().headers(event).forEach((header, value) -> set(record, header, value));
      set(record, KafkaClientSettings.ID_HEADER, encoded.id());
      if (encoded.contentType().equals(EncodedEvent.CLOUD_EVENT)) {
        set(record, CONTENT_TYPE, EncodedEvent.CLOUD_EVENT);
      }
      records.add(record);
    }
    return records;
  }

  private String topic(Event event, MessageHeaders metadata) {
    String named = metadata.get("topic");
    if (named != null) {
      return named;
    } else if (fixedTopic != null) {
      return fixedTopic;
    } else if (topic != null) {
      return topic.render(event, text -> text);
    }
    Relation relation = event.relation();
    return relation.isTable() ? legal(relation.feed() + "." + relation.label()) : relation.feed();
  }

  /** As in Debezium, each UTF-16 unit that Kafka allows in no name becomes an underscore. */
  private static String legal(String topic) {
    char[] name = topic.toCharArray();
    for (int i = 0; i < name.length; i++) {
      char c = name[i];
      boolean allowed = c < 128 && (Character.isLetterOrDigit(c) || c == '.' || c == '-');
      name[i] = allowed ? c : '_';
    }
    return new String(name);
  }

  private static void set(ProducerRecord<?, ?> record, String header, String value) {
    record.headers().remove(header).add(header, value.getBytes(UTF_8));
  }
}
