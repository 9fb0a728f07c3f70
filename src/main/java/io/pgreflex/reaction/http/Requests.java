package io.pgreflex.reaction.http;

import io.pgreflex.event.Event;
import io.pgreflex.format.Format;
import io.pgreflex.format.Parcel;
import io.pgreflex.format.Routing;
import io.pgreflex.template.TextTemplate;
import io.vertx.core.buffer.Buffer;
import java.net.URI;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Makes the requests of an event. */
record Requests(
    Calls calls, Format format, Addresses addresses, Headers headers, Redactor redactor) {
  /**
   * @throws TemplateException if a template needs what the event lacks
   * @throws Fault of kind DATA if the event asks for a URL or a header that it may not have
   */
  List<Request> of(Event event) {
    Call call = calls.resolve(event.relation(), event.operation());
    if (call == null) {
      return List.of();
    }
    Request.Head head = head(call, event);
    TextTemplate template = call.body();
    if (template != null) {
      String type = head.headers().computeIfAbsent(Headers.CONTENT_TYPE, name -> Parcel.JSON);
      Buffer body = Buffer.buffer(Body.render(template, event, type));
      return List.of(new Request(head, event.id(), body));
    }
    if (call.method() == HttpSettings.Method.GET) {
      return List.of(new Request(head, event.id(), Buffer.buffer()));
    }
    List<Request> requests = new ArrayList<>(1);
    for (Parcel parcel : format.parcels(event)) {
      if (parcel.body() != null) {
        head.headers().putIfAbsent(Headers.CONTENT_TYPE, parcel.contentType());
        requests.add(new Request(head, parcel.id(), Buffer.buffer(parcel.body())));
      }
    }
    return requests;
  }

  private Request.Head head(Call call, Event event) {
    Routing routing = Routing.of(event);
    String named = routing.get("url");
    URI url = named == null ? call.fixedUrl() : addresses.resolve(named);
    boolean fixed = named == null && url != null;
    if (url == null) {
      url = addresses.resolve(call.url().render(event, Addresses::escape));
    }
    // The config has the last word, so that no event can replace a credential.
    Map<String, String> all = new HashMap<>();
    routing.headers().forEach((name, value) -> all.put(Headers.name(name), Headers.escape(value)));
    boolean atBase = addresses.isAtBase(url);
    if (atBase) {
      all.putAll(headers.configured());
    }
    if (atBase || named == null) {
      call.headers().forEach((name, value) -> all.put(name, value.render(event, Headers::escape)));
    }
    return new Request.Head(call.method(), url, fixed, all);
  }
}
