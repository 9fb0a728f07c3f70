package io.pgreflex.host.definition;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.HostConfig.ConfiguredReaction;
import io.pgreflex.host.config.HostConfig.ConfiguredSource;
import io.pgreflex.host.config.QueryPlans;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.ReactionSettings;
import io.pgreflex.query.QuerySettings;
import java.util.List;

/**
 * Checks new definitions against the databases and the handlers as they are, and changes nothing. A
 * database that is down is no mistake: the pipeline will wait for it.
 */
final class DefinitionCheck {
  private DefinitionCheck() {}

  /** Throws the first mistake in the entries with these ids. */
  static void run(HostConfig config, List<String> ids) {
    for (ConfiguredSource source : config.sources()) {
      attempt(ids, "source", source.id(), () -> check(config, source));
    }
    for (QuerySettings query : config.queries()) {
      attempt(ids, "query", query.id(), () -> QueryPlans.shapes(config, query.id()));
    }
    for (ConfiguredReaction reaction : config.reactions()) {
      attempt(ids, "reaction", reaction.options().id(), () -> check(config, reaction));
    }
  }

  private static void check(HostConfig config, ConfiguredSource source) {
    if (source.settings().hasToken(config.input().adminToken())) {
      throw Fault.config(
          "Its token is the adminToken, so its senders would be admins.",
          "Give it one of its own.");
    }
    // Two readers of one slot or stream would take each other's events.
    String input = source.source().exclusiveInput();
    for (ConfiguredSource other : config.sources()) {
      if (input != null
          && !source.id().equals(other.id())
          && input.equals(other.source().exclusiveInput())) {
        throw Fault.config(
            "The source %s already reads %s.".formatted(other.id(), input),
            "Choose another, or let a reaction follow that source.");
      }
    }
    QueryPlans.shapes(config, source.id());
  }

  private static void check(HostConfig config, ConfiguredReaction configured) {
    var context = new ReactionSettings.Context(configured.options(), config.input().beans());
    for (String handler : configured.settings().handlers()) {
      var unused = config.input().beans().apply(handler);
    }
    // A check may remember what it has seen, so it is not made on the instance that runs.
    Reaction reaction = configured.settings().create(context);
    for (String feed : configured.options().feeds()) {
      QueryPlans.check(reaction, feed, QueryPlans.shapes(config, feed), config);
    }
  }

  private static void attempt(List<String> ids, String category, String id, Runnable check) {
    try {
      if (ids.contains(id)) {
        check.run();
      }
    } catch (Fault e) {
      if (e.kind() != Fault.Kind.OUTAGE) {
        throw Fault.config(e.problem(), e.remedy()).in(category + " " + id);
      }
    }
  }
}
