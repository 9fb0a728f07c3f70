package io.pgreflex.reaction.http;

import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import io.pgreflex.format.EncodedEvent;
import io.pgreflex.format.EventFormat;
import io.pgreflex.format.MessageHeaders;
import io.pgreflex.template.Routes;
import io.pgreflex.template.TextTemplate;
import io.vertx.core.buffer.Buffer;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Builds the requests for an event. One that needs no route gets the {@code plain} template. */
record RequestFactory(
    Routes<RequestTemplate> routes,
    RequestTemplate plain,
    EventFormat format,
    WebhookUrls urls,
    HeaderTemplates headers,
    ReasonRedactor redactor) {
  /**
   * @throws TemplateException if a template needs what the event lacks
   * @throws Fault of kind DATA if the event names a URL or a header that is not allowed
   */
  List<WebhookRequest> of(Event event) {
    Relation relation = event.relation();
    boolean routed = routes.mentions(relation) || !routes.allowsUnrouted(relation);
    RequestTemplate template = routed ? routes.resolve(relation, event.operation()) : plain;
    if (template == null) {
      return List.of();
    }
    WebhookRequest.Head head = head(template, event);
    TextTemplate bodyTemplate = template.body();
    if (bodyTemplate != null) {
      String type =
          head.headers().computeIfAbsent(HeaderTemplates.CONTENT_TYPE, name -> EncodedEvent.JSON);
      Buffer body = Buffer.buffer(BodyTemplate.render(bodyTemplate, event, type));
      return List.of(new WebhookRequest(head, event.id(), body));
    }
    if (template.method() == HttpSettings.Method.GET) {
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

  private WebhookRequest.Head head(RequestTemplate template, Event event) {
    MessageHeaders message = MessageHeaders.of(event);
    String named = message.get("url");
    URI url = named == null ? template.fixedUrl() : urls.resolve(named);
    boolean fixed = named == null && url != null;
    if (url == null) {
      url = urls.resolve(template.url().render(event, WebhookUrls::escape));
    }
    // Configured headers are applied last, so that no event can replace a credential.
    Map<String, String> all = new HashMap<>();
    Map<String, String> given = message.headers();
    given.forEach(
        (name, value) -> all.put(HeaderTemplates.name(name), HeaderTemplates.escape(value)));
    boolean atBase = urls.isAtBase(url);
    if (atBase) {
      all.putAll(headers.configured());
    }
    if (atBase || named == null) {
      template
          .headers()
          .forEach((name, value) -> all.put(name, value.render(event, HeaderTemplates::escape)));
    }
    return new WebhookRequest.Head(template.method(), url, fixed, all);
  }
}
