package io.pgreflex.format;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Tuple;
import io.pgreflex.fault.Fault;
import io.pgreflex.value.ColumnType;
import io.pgreflex.value.ExactJson;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An event as it is sent.
 *
 * @param id unique, and the same each time that the event is sent
 * @param key the same for all events that must stay in order
 * @param body UTF-8, or null for a tombstone, which lets a compacted topic forget the key
 */
@SuppressWarnings("ArrayRecordComponent") // The arrays are written to a socket, never compared.
public record EncodedEvent(String id, byte[] key, byte @Nullable [] body, String contentType) {
  public static final String JSON = "application/json";
  public static final String CLOUD_EVENT = "application/cloudevents+json";
  static final String TEXT = "text/plain; charset=utf-8";

  /** Encodes a message as its bare body. A gap has no body, so nothing is sent for it. */
  static List<EncodedEvent> ofMessage(Event message) {
    Tuple row = message.after();
    if (row == null) {
      return List.of();
    }
    ColumnType type = MessageEvents.bodyType(message);
    byte[] body = requireNonNullElse(row.text(MessageEvents.BODY), "").getBytes(UTF_8);
    boolean json = type.kind() == ColumnType.Kind.JSON && body.length > 0;
    return List.of(
        new EncodedEvent(message.id(), PartitionKeys.of(message), body, json ? JSON : TEXT));
  }

  static byte[] utf8(ExactJson.Content content) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(0);
    try (var out = ExactJson.generator(bytes)) {
      content.writeTo(out);
    } catch (IOException e) {
      throw Fault.data("A value is not usable as JSON: " + e.getMessage(), "");
    }
    return bytes.toByteArray();
  }
}
