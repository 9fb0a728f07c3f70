package io.pgreflex.host.run;

import io.pgreflex.fault.FailureCode;
import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.host.config.HostConfig.ConfiguredSource;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import io.pgreflex.source.notify.NotifySettings;
import io.pgreflex.source.outbox.OutboxSettings;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Refuses a config whose sources would take the application's connections. Unlike a reaction, a
 * source holds its connections for as long as it runs.
 */
final class ConnectionBudget {
  // No server is asked about so few.
  private static final int FEW = 12;

  private ConnectionBudget() {}

  /** A server that cannot be reached is left out, and so is a pooler, which has its own limit. */
  static List<Fault> excesses(HostConfig config, List<PipelinePlan> plans) {
    Map<String, ConfiguredSource> sources =
        config.sources().stream().collect(Collectors.toMap(ConfiguredSource::id, source -> source));
    List<ConnectionSettings> held = new ArrayList<>();
    for (PipelinePlan plan : plans) {
      Stream.ofNullable(plan.state().database()).forEach(held::add);
      plan.reads().stream()
          .flatMap(id -> Stream.ofNullable(sources.get(id)))
          .flatMap(ConnectionBudget::heldBy)
          .forEach(held::add);
    }
    return held.stream()
        .collect(Collectors.groupingBy(database -> database.endpoint().server()))
        .values()
        .stream()
        .filter(onOneServer -> onOneServer.size() > FEW)
        .flatMap(onOneServer -> excess(onOneServer.get(0), onOneServer.size()).stream())
        .toList();
  }

  /** A WAL sender does not count against max_connections. */
  private static Stream<ConnectionSettings> heldBy(ConfiguredSource source) {
    boolean two =
        source.settings() instanceof NotifySettings || source.settings() instanceof OutboxSettings;
    return Stream.ofNullable(source.settings().connection())
        .flatMap(database -> Collections.nCopies(two ? 2 : 1, database).stream());
  }

  private static Optional<Fault> excess(ConnectionSettings database, int needed) {
    try (Session session = Session.openUnpinned(database, "state")) {
      long limit = session.script("SHOW max_connections").get(0).number(0);
      if (session.isPooled() || 3L * needed <= 2 * limit) {
        return Optional.empty();
      }
      return Optional.of(
          new Fault(
              FailureCode.BAD_CONFIG,
              "The sources and workflows would hold %d of the %d connections of %s, and leave the application too few."
                  .formatted(needed, limit, database.endpoint().server()),
              "Let several reactions or workflow reactions follow one source, keep the state on another server, or raise max_connections to %d."
                  .formatted(2 * needed)));
    } catch (Fault unreachable) {
      return Optional.empty();
    }
  }
}
