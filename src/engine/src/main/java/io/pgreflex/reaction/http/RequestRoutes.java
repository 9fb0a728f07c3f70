package io.pgreflex.reaction.http;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Relation;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.reaction.http.HttpSettings.Entry;
import io.pgreflex.template.Routes;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Chooses the request template for an event, by the same rules as other reactions' templates. */
final class RequestRoutes {
  private final RequestTemplate plain;
  private final Routes<RequestTemplate> routes;

  RequestRoutes(HttpSettings settings, ReactionOptions options, WebhookUrls urls) {
    plain = RequestTemplate.of(new Entry(null, null, null, Map.of(), null), urls, List.of());
    routes =
        Routes.ofEntries(
            settings.defaultTemplate(),
            settings.routes(),
            options.queries(),
            options.sources(),
            (entry, path) ->
                entry.equals(Entry.EMPTY) ? null : RequestTemplate.of(entry, urls, path));
  }

  /** Returns null if such changes are not sent. */
  @Nullable RequestTemplate resolve(Relation relation, Operation operation) {
    return routes.mentions(relation) || !routes.allowsUnrouted(relation)
        ? routes.resolve(relation, operation)
        : plain;
  }

  void warnOfUnusedRoutes() {
    routes.warnOfUnusedRoutes();
  }

  void check(Relation followed) {
    routes.templates(followed).forEach(template -> template.check(followed));
  }
}
