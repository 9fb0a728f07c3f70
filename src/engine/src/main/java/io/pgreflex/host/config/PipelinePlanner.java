package io.pgreflex.host.config;

import io.pgreflex.pipeline.HostClock;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.merge.MergedSource;
import io.pgreflex.pipeline.plan.FirstIds;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Groups a config's queries and reactions by the source that feeds them. */
public final class PipelinePlanner {
  private final HostConfig config;
  private final EntryIdentities identities;

  private PipelinePlanner(HostConfig config) {
    this.config = config;
    this.identities = new EntryIdentities(config);
  }

  public static List<PipelinePlan> of(HostConfig config) {
    PipelinePlanner planner = new PipelinePlanner(config);
    return Stream.concat(
            config.sources().stream().map(planner::plan),
            config.queries().stream().filter(q -> q.sourceIds().size() > 1).map(planner::merge))
        .toList();
  }

  public static Stream<ConnectionSettings> stateDatabases(List<PipelinePlan> plans) {
    return plans.stream().flatMap(plan -> Stream.ofNullable(plan.state().database())).distinct();
  }

  private PipelinePlan plan(HostConfig.ConfiguredSource source) {
    List<String> id = List.of(source.id());
    List<QuerySettings> queries =
        config.queries().stream().filter(query -> query.sourceIds().equals(id)).toList();
    return plan(
        source.id(), id, store -> source.as(firstIds(source.id(), store).plan()).source(), queries);
  }

  /** A query over several sources is a pipeline of its own. */
  private PipelinePlan merge(QuerySettings query) {
    List<String> sources = query.sourceIds().stream().sorted().toList();
    String id = PlanIds.ofMerge(query.id(), sources);
    return plan(id, sources, store -> merge(firstIds(id, store), store), List.of(query));
  }

  private MergedSource merge(FirstIds ids, StateStore store) {
    Map<String, Source> members = new LinkedHashMap<>();
    ids.sources()
        .forEach(
            (id, first) -> members.put(first, sourceOf(id).anotherReader(ids.reader(id)).source()));
    return new MergedSource(ids.plan(), members, store, HostClock.SYSTEM);
  }

  private static FirstIds firstIds(String plan, StateStore store) {
    return FirstIds.of(plan, store.identities().entries());
  }

  private PipelinePlan plan(
      String id,
      List<String> reads,
      Function<StateStore, Source> source,
      List<QuerySettings> queries) {
    Set<String> feeds = new HashSet<>(Set.of(id));
    queries.forEach(query -> feeds.add(query.id()));
    HostConfig.ConfiguredSource first = sourceOf(reads.get(0));
    StoreAddress state =
        new StoreAddress(config.state() != null ? config.state() : first.database(), id);
    return new PipelinePlan(
        id,
        reads,
        source,
        first.shared(),
        state,
        queries,
        reactions(feeds),
        errorHandler(config.errorHandler()),
        identities.of(id, reads.stream().map(this::sourceOf).toList()));
  }

  private HostConfig.ConfiguredSource sourceOf(String id) {
    return config.sources().stream().filter(each -> each.id().equals(id)).findFirst().orElseThrow();
  }

  private List<PlannedReaction> reactions(Set<String> feeds) {
    List<PlannedReaction> planned = new ArrayList<>();
    for (HostConfig.ConfiguredReaction reaction : config.reactions()) {
      ReactionOptions options = reaction.options();
      Set<String> followed =
          options.feeds().stream().filter(feeds::contains).collect(Collectors.toSet());
      String own = options.errorHandler();
      String handler = own != null ? own : config.errorHandler();
      if (!followed.isEmpty()) {
        planned.add(
            new PlannedReaction(
                options,
                reaction.reaction(),
                followed,
                options.id().equals(handler) ? null : errorHandler(handler)));
      }
    }
    return planned;
  }

  private @Nullable PlannedReaction errorHandler(@Nullable String id) {
    return config.reactions().stream()
        .filter(reaction -> reaction.options().id().equals(id))
        .map(
            reaction ->
                new PlannedReaction(reaction.options(), reaction.reaction(), Set.of(), null))
        .findFirst()
        .orElse(null);
  }
}
