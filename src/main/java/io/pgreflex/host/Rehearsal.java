package io.pgreflex.host;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.pipeline.Subscription;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.reaction.handler.HandlerSettings;
import io.pgreflex.source.cloudevents.CloudEventsSettings;
import io.pgreflex.source.outbox.OutboxSettings;
import io.pgreflex.source.postgres.Inspection;
import io.pgreflex.source.postgres.PostgresSourceSettings;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tries new definitions against the databases and the handlers as they are, and changes nothing. A
 * database that is down is no mistake, and is left for the pipeline to wait for.
 */
final class Rehearsal {
  private final Blueprint blueprint;

  private Rehearsal(Blueprint blueprint) {
    this.blueprint = blueprint;
  }

  static void of(Blueprint blueprint, List<String> ids) {
    Rehearsal rehearsal = new Rehearsal(blueprint);
    blueprint.sources().stream()
        .filter(source -> ids.contains(source.id()))
        .forEach(rehearsal::source);
    blueprint.queries().stream()
        .map(QuerySettings::id)
        .filter(ids::contains)
        .forEach(id -> attempt("query " + id, () -> shapes(blueprint, id)));
    blueprint.reactions().stream()
        .filter(each -> ids.contains(each.subscription().id()))
        .forEach(rehearsal::reaction);
  }

  private void source(Blueprint.Origin source) {
    if (source.settings() instanceof CloudEventsSettings door
        && door.hasToken(blueprint.basis().adminToken())) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "source "
              + source.id()
              + ": Its token is the adminToken, so its senders would be admins.",
          "Give it one of its own.");
    }
    blueprint.sources().forEach(other -> requireApart(source, other));
    attempt("source " + source.id(), () -> shapes(blueprint, source.id()));
  }

  private void reaction(Blueprint.Follower follower) {
    Subscription subscription = follower.subscription();
    Function<String, Object> beans = blueprint.basis().beans();
    attempt(
        "reaction " + subscription.id(),
        () -> {
          for (ReactionSettings code : follower.code().toList()) {
            if (code instanceof HandlerSettings settings) {
              var unused = beans.apply(settings.handler());
            }
          }
          // A check may remember what it has seen, so it is not made on the one that runs.
          Reaction reaction =
              follower.settings().create(new ReactionSettings.Context(subscription, beans));
          subscription
              .feeds()
              .forEach(feed -> Plans.check(reaction, feed, shapes(blueprint, feed), blueprint));
        });
  }

  /** Of a query's result, or of a source's tables. */
  static List<Relation> shapes(Blueprint blueprint, String id) {
    for (QuerySettings query : blueprint.queries()) {
      if (query.id().equals(id)) {
        return List.of(Plans.compile(query, blueprint).result());
      }
    }
    for (Blueprint.Origin source : blueprint.sources()) {
      if (source.id().equals(id) && source.settings() instanceof PostgresSourceSettings settings) {
        return new Inspection(settings, id).tables();
      }
    }
    return List.of();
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

  private static void attempt(String place, Runnable work) {
    try {
      work.run();
    } catch (Fault e) {
      if (e.kind() != Fault.Kind.OUTAGE) {
        throw new Fault(Fault.Kind.CONFIG, e.problem(), e.remedy()).in(place);
      }
    }
  }
}
