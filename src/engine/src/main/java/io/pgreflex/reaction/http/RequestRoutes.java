package io.pgreflex.reaction.http;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.template.Route;
import io.pgreflex.template.Routes;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the call for an event, by the same rules as the other reactions' templates. */
final class RequestRoutes {
  private final WebhookUrls addresses;
  private final RequestTemplate plain;
  // Routes chooses among texts, so each call is known to it by its place in this list.
  private final List<RequestTemplate> compiled = new ArrayList<>();
  private final Routes<RequestTemplate> routes;

  RequestRoutes(HttpSettings settings, ReactionOptions options, WebhookUrls addresses) {
    this.addresses = addresses;
    plain =
        RequestTemplate.of(
            new HttpSettings.Entry(null, null, null, Map.of(), null), addresses, List.of());
    HttpSettings.Changes defaults = settings.defaultTemplate();
    Map<String, Route> byKey = new LinkedHashMap<>();
    settings.routes().forEach((key, each) -> byKey.put(key, route(each, List.of("routes", key))));
    routes =
        Routes.of(
            defaults == null ? null : route(defaults, List.of("defaultTemplate")),
            byKey,
            options.queries(),
            options.sources(),
            place -> compiled.get(Integer.parseInt(place)));
  }

  /** Null if such changes are not sent. */
  @Nullable RequestTemplate resolve(Relation relation, Operation operation) {
    RequestTemplate call = routes.resolve(relation, operation);
    return call != null
            || !routes.allowsUnrouted(relation)
            || Stream.of(Operation.values()).anyMatch(o -> routes.mentions(relation, o))
        ? call
        : plain;
  }

  void warnOfUnusedRoutes() {
    routes.warnOfUnusedRoutes();
  }

  void check(Relation followed) {
    Stream.of(Operation.values())
        .map(operation -> resolve(followed, operation))
        .filter(Objects::nonNull)
        .forEach(call -> call.check(followed));
  }

  private Route route(HttpSettings.Changes changes, List<String> path) {
    return new Route(
        entry(changes.added(), path, "added"),
        entry(changes.updated(), path, "updated"),
        entry(changes.deleted(), path, "deleted"),
        entry(changes.truncated(), path, "truncated"));
  }

  private Route.@Nullable Entry entry(
      HttpSettings.@Nullable Entry entry, List<String> path, String key) {
    if (entry == null) {
      return null;
    }
    if (entry.equals(HttpSettings.Entry.EMPTY)) {
      return Route.Entry.EMPTY;
    }
    compiled.add(RequestTemplate.of(entry, addresses, List.of(RequestTemplate.below(path, key))));
    return new Route.Entry(String.valueOf(compiled.size() - 1));
  }
}
