package io.pgreflex.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import io.pgreflex.event.Event;
import io.pgreflex.event.MessageEvents;
import io.pgreflex.event.Tuple;
import io.pgreflex.trace.Traces;
import io.pgreflex.value.ExactJson;
import java.io.IOException;
import java.net.URLEncoder;
import java.util.List;

/** CloudEvents 1.0 in structured mode, with the format {@code json} as the data. */
record CloudEventsFormat(JsonFormat envelope, WebhookSigner signer) implements EventFormat {
  static final String TYPE = "io.pgreflex.";

  @Override
  public List<EncodedEvent> encode(Event event) {
    String id = event.id();
    byte[] key = PartitionKeys.of(event);
    byte[] body = EncodedEvent.utf8(out -> write(out, id, key, event));
    return List.of(new EncodedEvent(id, key, body, EncodedEvent.CLOUD_EVENT));
  }

  private void write(JsonGenerator out, String id, byte[] key, Event event) throws IOException {
    out.writeStartObject();
    out.writeStringField("specversion", "1.0");
    out.writeStringField("id", id);
    out.writeStringField(
        "source", "/pgreflex/" + URLEncoder.encode(event.commit().source(), UTF_8));
    out.writeStringField("type", TYPE + JsonFormat.operation(event));
    out.writeStringField("subject", event.relation().label());
    out.writeStringField("time", event.commit().time().toString());
    out.writeStringField("partitionkey", new String(key, UTF_8));
    out.writeStringField("datacontenttype", EncodedEvent.JSON);
    if (event.isBackfill()) {
      out.writeBooleanField("pgreflexbackfill", true);
    }
    // The extension for distributed tracing has the names of the W3C's headers.
    for (var header : Traces.current().headers(event).entrySet()) {
      out.writeStringField(header.getKey(), header.getValue());
    }
    if (envelope.typed && signer.hasSecret()) {
      out.writeStringField(WebhookSigner.SEAL, signer.seal(event));
    }
    Tuple row = event.after();
    if (!envelope.isBare(event)) {
      out.writeFieldName("data");
      envelope.write(out, id, event);
    } else if (row != null) {
      out.writeFieldName("data");
      ExactJson.writeColumn(out, MessageEvents.bodyType(event), row.text(MessageEvents.BODY));
    }
    out.writeEndObject();
  }
}
