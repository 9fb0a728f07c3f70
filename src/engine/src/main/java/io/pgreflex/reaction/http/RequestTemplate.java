package io.pgreflex.reaction.http;

import static io.pgreflex.template.Routes.below;
import static java.util.Objects.requireNonNullElse;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.Fault;
import io.pgreflex.template.TextTemplate;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A compiled {@link HttpSettings.Entry}. It has a fixed URL if that depends on no event. */
record RequestTemplate(
    HttpSettings.Method method,
    TextTemplate url,
    @Nullable URI fixedUrl,
    @Nullable TextTemplate body,
    Map<String, TextTemplate> headers) {
  /** Compiles the entry that the keys in {@code path} lead to. */
  static RequestTemplate of(HttpSettings.Entry entry, WebhookUrls urls, List<String> path) {
    String url = requireNonNullElse(entry.url(), "");
    URI fixedUrl;
    try {
      fixedUrl = url.contains("{{") ? null : urls.resolve(url);
    } catch (Fault e) {
      throw new BadSetting(e.getMessage(), below(path, "url"));
    }
    Map<String, TextTemplate> headers = new HashMap<>();
    for (Map.Entry<String, String> header : entry.headers().entrySet()) {
      String[] keys = below(path, "headers", header.getKey());
      String name = HeaderTemplates.setting(header.getKey(), header.getValue(), keys);
      headers.put(name, TextTemplate.ofSetting(header.getValue(), keys));
    }
    String body = entry.body();
    return new RequestTemplate(
        requireNonNullElse(entry.method(), HttpSettings.Method.POST),
        TextTemplate.ofSetting(url, below(path, "url")),
        fixedUrl,
        body == null || body.isBlank() ? null : TextTemplate.ofSetting(body, below(path, "body")),
        headers);
  }

  void check(Relation followed) {
    Stream.concat(Stream.of(url, body), headers.values().stream())
        .filter(Objects::nonNull)
        .forEach(template -> template.check(followed));
  }
}
