package io.pgreflex.host.run;

import static java.util.Objects.requireNonNullElse;

import io.pgreflex.fault.Fault;
import io.pgreflex.host.config.HostConfig;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.postgres.ConnectionLimits;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.postgres.Session;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Refuses a config whose sources would take the application's connections. Unlike a reaction, a
 * source holds its connections for as long as it runs.
 */
final class ConnectionBudget {
  // One source holds at most so many, and is never refused.
  private static final int ONE_SOURCE = 3;

  /** The owner is, say, "role app". It is empty for the server's {@code max_connections}. */
  private record Limit(String serverId, String owner, long connections) {}

  private final Map<Limit, Integer> needed = new LinkedHashMap<>();
  private final Map<String, String> addressByServerId = new HashMap<>();

  private ConnectionBudget() {}

  /** A fault for each limit of a server, role or database that would be over two thirds used. */
  static List<Fault> excesses(HostConfig config, List<PipelinePlan> plans) {
    List<ConnectionSettings> held = new ArrayList<>();
    Set<String> relaying = new HashSet<>();
    for (PipelinePlan plan : plans) {
      Stream.ofNullable(plan.state().database()).forEach(held::add);
      for (String id : plan.reads()) {
        HostConfig.ConfiguredSource source = config.source(id).orElseThrow();
        held.addAll(heldBy(source.settings()));
        if (plan.reads().size() > 1) {
          // One reads the relay log, and one writes all of the source's logs.
          ConnectionSettings state = requireNonNullElse(config.state(), source.connection());
          held.addAll(Collections.nCopies(relaying.add(id) ? 2 : 1, state));
        }
      }
    }
    ConnectionBudget budget = new ConnectionBudget();
    if (held.size() > ONE_SOURCE) {
      held.stream().distinct().forEach(each -> budget.add(each, Collections.frequency(held, each)));
    }
    return budget.needed.entrySet().stream()
        // With a limit of 0, only superusers can connect in any case.
        .filter(use -> use.getKey().connections > 0)
        .filter(use -> 3L * use.getValue() > 2 * use.getKey().connections)
        .map(use -> budget.excess(use.getKey(), use.getValue()))
        .toList();
  }

  /** A WAL sender does not count against max_connections. */
  private static List<ConnectionSettings> heldBy(SourceSettings source) {
    ConnectionSettings database = source.connection();
    return database == null ? List.of() : Collections.nCopies(source.connectionsHeld(), database);
  }

  private void add(ConnectionSettings database, int count) {
    try (Session session = Session.openUnpinned(database, "state")) {
      // A pooler has a limit of its own.
      if (!session.isPooled()) {
        ConnectionLimits limits = ConnectionLimits.read(session);
        String server = limits.serverId();
        addressByServerId.putIfAbsent(server, database.endpoint().server());
        needed.merge(new Limit(server, "", limits.maxConnections()), count, Integer::sum);
        var named = limits.named();
        named.forEach((who, max) -> needed.merge(new Limit(server, who, max), count, Integer::sum));
      }
    } catch (Fault unreachable) {
      // The sources report that themselves.
    }
  }

  private Fault excess(Limit limit, int count) {
    boolean ofServer = limit.owner.isEmpty();
    String place =
        (ofServer ? "" : "the " + limit.owner + " on ") + addressByServerId.get(limit.serverId);
    return Fault.config(
        "The sources and workflows would hold %d of the %d connections of %s, and leave the application too few."
            .formatted(count, limit.connections, place),
        "Let several reactions or workflow reactions follow one source, keep the state on another server, or raise %s to %d."
            .formatted(
                ofServer ? "max_connections" : "the CONNECTION LIMIT of the " + limit.owner,
                2 * count));
  }
}
