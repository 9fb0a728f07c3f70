package io.pgreflex.reaction.http;

import static io.pgreflex.reaction.http.HeaderTemplates.CONTENT_TYPE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.pgreflex.format.EncodedEvent;
import io.vertx.core.buffer.Buffer;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** One request, before it is signed. Its id is its idempotency key. */
record WebhookRequest(WebhookRequest.Head head, String id, Buffer body) {
  /**
   * The parts that all the events in one request must share.
   *
   * @param fixed whether the URL comes only from the config, so that no event is to blame for it
   */
  record Head(HttpSettings.Method method, URI url, boolean fixed, Map<String, String> headers) {
    boolean canBatch() {
      String type = headers.getOrDefault(CONTENT_TYPE, "");
      return type.contains("json") && method != HttpSettings.Method.GET;
    }
  }

  /** Joins the bodies into a JSON array. Its id is the same only for exactly the same events. */
  static WebhookRequest batch(List<WebhookRequest> parts) {
    Head head = parts.get(0).head;
    Map<String, String> headers = new HashMap<>(head.headers);
    headers.replace(CONTENT_TYPE, EncodedEvent.CLOUD_EVENT, "application/cloudevents-batch+json");
    Buffer array = Buffer.buffer();
    for (WebhookRequest part : parts) {
      array.appendString(array.length() == 0 ? "[" : ",").appendBuffer(part.body);
    }
    byte[] ids = parts.stream().map(WebhookRequest::id).collect(joining("\n")).getBytes(UTF_8);
    return new WebhookRequest(
        new Head(head.method, head.url, head.fixed, headers),
        "batch-" + UUID.nameUUIDFromBytes(ids),
        array.appendString("]"));
  }
}
