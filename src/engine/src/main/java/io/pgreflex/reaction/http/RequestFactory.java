package io.pgreflex.reaction.http;

import io.pgreflex.event.Event;
import io.pgreflex.format.EncodedEvent;
import io.pgreflex.format.EventFormat;
import io.pgreflex.format.MessageHeaders;
import io.pgreflex.template.TextTemplate;
import io.vertx.core.buffer.Buffer;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the requests of an event. */
record RequestFactory(
    RequestRoutes calls,
    EventFormat format,
    WebhookUrls addresses,
    HeaderTemplates headers,
    ReasonRedactor redactor) {
  /**
   * @throws TemplateException if a template needs what the event lacks
   * @throws Fault of kind DATA if the event asks for a URL or a header that it may not have
   */
  List<WebhookRequest> of(Event event) {
    RequestTemplate call = calls.resolve(event.relation(), event.operation());
    if (call == null) {
      return List.of();
    }
    WebhookRequest.Head head = head(call, event);
    TextTemplate template = call.body();
    if (template != null) {
      String type =
          head.headers().computeIfAbsent(HeaderTemplates.CONTENT_TYPE, name -> EncodedEvent.JSON);
      Buffer body = Buffer.buffer(BodyTemplate.render(template, event, type));
      return List.of(new WebhookRequest(head, event.id(), body));
    }
    if (call.method() == HttpSettings.Method.GET) {
      return List.of(new WebhookRequest(head, event.id(), Buffer.buffer()));
    }
    List<WebhookRequest> requests = new ArrayList<>(1);
    for (EncodedEvent encoded : format.encode(event)) {
      if (encoded.body() != null) {
        head.headers().putIfAbsent(HeaderTemplates.CONTENT_TYPE, encoded.contentType());
        requests.add(new WebhookRequest(head, encoded.id(), Buffer.buffer(encoded.body())));
      }
    }
    return requests;
  }

  private WebhookRequest.Head head(RequestTemplate call, Event event) {
    MessageHeaders routing = MessageHeaders.of(event);
    String named = routing.get("url");
    URI url = named == null ? call.fixedUrl() : addresses.resolve(named);
    boolean fixed = named == null && url != null;
    if (url == null) {
      url = addresses.resolve(call.url().render(event, WebhookUrls::escape));
    }
    // The config has the last word, so that no event can replace a credential.
    Map<String, String> all = new HashMap<>();
    routing
        .headers()
        .forEach(
            (name, value) -> all.put(HeaderTemplates.name(name), HeaderTemplates.escape(value)));
    boolean atBase = addresses.isAtBase(url);
    if (atBase) {
      all.putAll(headers.configured());
    }
    if (atBase || named == null) {
      call.headers()
          .forEach((name, value) -> all.put(name, value.render(event, HeaderTemplates::escape)));
    }
    return new WebhookRequest.Head(call.method(), url, fixed, all);
  }
}
