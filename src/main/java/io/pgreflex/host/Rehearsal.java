package io.pgreflex.host;

import io.pgreflex.fault.Fault;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.reaction.handler.HandlerSettings;
import io.pgreflex.source.outbox.OutboxSettings;
import io.pgreflex.source.postgres.Inspection;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Tries new definitions against the databases and the handlers as they are, and changes nothing. A
 * database that is down is no mistake, and is left for the pipeline to wait for.
 */
final class Rehearsal {
  private Rehearsal() {}

  static void of(Blueprint blueprint, List<String> ids) {
    for (Blueprint.Origin source : blueprint.sources()) {
      if (ids.contains(source.id())) {
        blueprint.sources().forEach(other -> requireApart(source, other));
        if (source.settings() instanceof PostgresSourceSettings settings) {
          attempt("source " + source.id(), new Inspection(settings, source.id())::tables);
        }
      }
    }
    for (QuerySettings query : blueprint.queries()) {
      if (ids.contains(query.id())) {
        attempt("query " + query.id(), () -> Plans.compile(query, blueprint));
      }
    }
    for (Blueprint.Follower follower : blueprint.reactions()) {
      if (ids.contains(follower.subscription().id())) {
        follower
            .code()
            .filter(HandlerSettings.class::isInstance)
            .map(code -> ((HandlerSettings) code).handler())
            .forEach(
                name ->
                    attempt(
                        "reaction " + follower.subscription().id(),
                        () -> blueprint.basis().beans().apply(name)));
      }
    }
  }

  /** Two readers of one slot or stream would take each other's events. */
  private static void requireApart(Blueprint.Origin source, Blueprint.Origin other) {
    String feed = feed(source);
    if (feed != null && !source.id().equals(other.id()) && feed.equals(feed(other))) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "source %s: The source %s already reads %s.".formatted(source.id(), other.id(), feed),
          "Choose another, or let a reaction follow that source.");
    }
  }

  private static @Nullable String feed(Blueprint.Origin source) {
    if (source.settings() instanceof PostgresSourceSettings settings) {
      return "the slot " + settings.slot(source.id());
    }
    return source.settings() instanceof OutboxSettings outbox
        ? "stream %d of the database %s"
            .formatted(outbox.stream(), outbox.connection().endpoint().database())
        : null;
  }

  private static void attempt(String place, Supplier<?> work) {
    try {
      var unused = work.get();
    } catch (Fault e) {
      if (e.kind() != Fault.Kind.OUTAGE) {
        throw new Fault(Fault.Kind.CONFIG, e.problem(), e.remedy()).in(place);
      }
    }
  }
}
