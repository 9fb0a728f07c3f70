package io.pgreflex.source.cloudevents;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Event;
import io.pgreflex.fault.Fault;
import io.pgreflex.format.EncodedEvent;
import io.pgreflex.format.EventDecoder;
import io.pgreflex.format.WebhookSigner;
import io.pgreflex.trace.Traces;
import io.vertx.core.MultiMap;
import java.security.MessageDigest;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Reads the events of a request, and makes sure that they come from our sender. */
final class RequestReader {
  private static final String FORMAT =
      "Give the reaction that sends it format: cloudevents and typed: true.";

  private enum Mode {
    BINARY,
    STRUCTURED,
    BATCH
  }

  private final EventDecoder decoder;
  private final @Nullable String token;
  private final WebhookSigner signer;

  RequestReader(String source, @Nullable String token, WebhookSigner signer) {
    this.decoder = new EventDecoder(source);
    this.token = token;
    this.signer = signer;
  }

  /** Refuses a request whose headers already rule it out. */
  void checkHead(MultiMap headers) {
    if (!hasToken(headers) && !signer.hasSecret()) {
      throw new RequestRefusal(401, "It lacks the source's token.");
    }
    var unused = mode(headers);
  }

  List<Event> events(MultiMap headers, byte[] body) {
    List<EventDecoder.Decoded> all = decode(headers, body);
    boolean sealed =
        !all.isEmpty() && all.stream().allMatch(each -> signer.accepts(each.event(), each.seal()));
    if (!hasToken(headers) && !sealed) {
      throw new RequestRefusal(401, "It is not sealed with the source's signingSecret.");
    }
    return all.stream().map(EventDecoder.Decoded::event).toList();
  }

  private List<EventDecoder.Decoded> decode(MultiMap headers, byte[] body) {
    try {
      return switch (mode(headers)) {
        case BINARY -> List.of(binary(headers, body));
        case STRUCTURED -> List.of(decoder.one(body));
        case BATCH -> decoder.batch(body);
      };
    } catch (Fault unreadable) {
      throw new RequestRefusal(400, unreadable.getMessage());
    }
  }

  private EventDecoder.Decoded binary(MultiMap headers, byte[] body) {
    Event event = decoder.one(body).event();
    Traces.received(event, name -> headers.get("ce-" + name));
    return new EventDecoder.Decoded(event, headers.get("ce-" + WebhookSigner.SEAL));
  }

  private static Mode mode(MultiMap headers) {
    String type = requireNonNullElse(headers.get("content-type"), "").toLowerCase(Locale.ROOT);
    if (type.startsWith(EncodedEvent.CLOUD_EVENT)) {
      return Mode.STRUCTURED;
    } else if (type.startsWith("application/cloudevents-batch+json")) {
      return Mode.BATCH;
    } else if (headers.contains("ce-specversion")) {
      return Mode.BINARY;
    }
    throw new RequestRefusal(415, "It is not a CloudEvent. " + FORMAT);
  }

  private boolean hasToken(MultiMap headers) {
    String given = requireNonNullElse(headers.get("authorization"), "");
    String scheme = "Bearer ";
    return token != null
        && given.regionMatches(true, 0, scheme, 0, scheme.length())
        && MessageDigest.isEqual(
            given.substring(scheme.length()).getBytes(UTF_8), token.strip().getBytes(UTF_8));
  }
}
