package io.pgreflex.host.definition;

import io.pgreflex.event.Relation;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.QueryPlans;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.query.QuerySettings;
import java.util.List;
import java.util.function.Function;

/**
 * Tries new definitions against the databases and the handlers as they are, and changes nothing. A
 * database that is down is no mistake, and is left for the pipeline to wait for.
 */
public final class DefinitionCheck {
  private final HostConfig config;

  private DefinitionCheck(HostConfig config) {
    this.config = config;
  }

  static void of(HostConfig config, List<String> ids) {
    DefinitionCheck check = new DefinitionCheck(config);
    config.sources().stream().filter(source -> ids.contains(source.id())).forEach(check::source);
    config.queries().stream()
        .map(QuerySettings::id)
        .filter(ids::contains)
        .forEach(id -> attempt("query " + id, () -> shapes(config, id)));
    config.reactions().stream()
        .filter(each -> ids.contains(each.options().id()))
        .forEach(check::reaction);
  }

  private void source(HostConfig.ConfiguredSource source) {
    if (source.settings().hasToken(config.input().adminToken())) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "source "
              + source.id()
              + ": Its token is the adminToken, so its senders would be admins.",
          "Give it one of its own.");
    }
    config.sources().forEach(other -> requireApart(source, other));
    attempt("source " + source.id(), () -> shapes(config, source.id()));
  }

  private void reaction(HostConfig.ConfiguredReaction follower) {
    ReactionOptions options = follower.options();
    Function<String, Object> beans = config.input().beans();
    attempt(
        "reaction " + options.id(),
        () -> {
          for (String handler : follower.settings().handlers()) {
            var unused = beans.apply(handler);
          }
          // A check may remember what it has seen, so it is not made on the one that runs.
          Reaction reaction =
              follower.settings().create(new ReactionSettings.Context(options, beans));
          options
              .feeds()
              .forEach(feed -> QueryPlans.check(reaction, feed, shapes(config, feed), config));
        });
  }

  /** Of a query's result, or of a source's tables. */
  public static List<Relation> shapes(HostConfig config, String id) {
    for (QuerySettings query : config.queries()) {
      if (query.id().equals(id)) {
        return List.of(QueryPlans.compile(query, config).result());
      }
    }
    return QueryPlans.tablesOf(List.of(id), config).shapes();
  }

  /** Two readers of one slot or stream would take each other's events. */
  private static void requireApart(
      HostConfig.ConfiguredSource source, HostConfig.ConfiguredSource other) {
    String feed = source.source().exclusiveInput();
    if (feed != null
        && !source.id().equals(other.id())
        && feed.equals(other.source().exclusiveInput())) {
      throw new Fault(
          Fault.Kind.CONFIG,
          "source %s: The source %s already reads %s.".formatted(source.id(), other.id(), feed),
          "Choose another, or let a reaction follow that source.");
    }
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
