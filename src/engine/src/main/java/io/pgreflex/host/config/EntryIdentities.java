package io.pgreflex.host.config;

import io.pgreflex.event.Hash;
import io.pgreflex.host.config.HostConfig.ConfiguredSource;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.pipeline.plan.PlanIdentity;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** Collects the input of each source and the target of each reaction, for a start to compare. */
final class EntryIdentities {

  private final HostConfig config;
  private final Map<String, ReactionTarget> targets = new HashMap<>();
  private final Map<String, String> states = new HashMap<>();
  private final Set<String> ids;

  EntryIdentities(HostConfig config) {
    this.config = config;
    this.ids = config.ids();
    config.reactions().forEach(r -> targets.put(r.options().id(), r.settings().target()));
    for (ConfiguredSource source : config.sources()) {
      ConnectionSettings state = config.state() != null ? config.state() : source.database();
      if (state != null) {
        states.put(source.id(), state.address());
      }
    }
  }

  PlanIdentity of(String plan, List<ConfiguredSource> reads) {
    Map<String, String> siblings = new HashMap<>(states);
    siblings.remove(plan);
    List<String> databases =
        reads.stream()
            .flatMap(source -> Stream.ofNullable(source.settings().connection()))
            .map(ConnectionSettings::address)
            .toList();
    List<String> tracked =
        PlanIds.sourcesOf(plan).isEmpty()
            ? reads.get(0).settings().tracked().stream().sorted().toList()
            : config.queries().stream()
                .filter(query -> query.id().equals(PlanIds.ownerOf(plan)))
                .map(query -> "query " + Hash.hex(query.query()))
                .toList();
    return new PlanIdentity(
        config.input().id(), config.renames(), ids, siblings, databases, tracked, targets);
  }
}
