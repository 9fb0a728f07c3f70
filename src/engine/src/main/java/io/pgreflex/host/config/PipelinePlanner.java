package io.pgreflex.host.config;

import io.pgreflex.event.Hash;
import io.pgreflex.host.config.HostConfig.ConfiguredSource;
import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.ReactionOptions;
import io.pgreflex.pipeline.ReactionTarget;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.SourceSettings;
import io.pgreflex.pipeline.merge.MergeMember;
import io.pgreflex.pipeline.merge.MergedSource;
import io.pgreflex.pipeline.plan.FirstIds;
import io.pgreflex.pipeline.plan.PipelinePlan;
import io.pgreflex.pipeline.plan.PlanIdentity;
import io.pgreflex.pipeline.plan.PlanIds;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Groups a config's queries and reactions by the source that feeds them. */
public final class PipelinePlanner {
  private final HostConfig config;
  private final Set<String> ids;
  private final Map<String, ReactionTarget> targets = new HashMap<>();
  private final Map<String, String> stateAddresses = new HashMap<>();

  private PipelinePlanner(HostConfig config) {
    this.config = config;
    this.ids = config.ids();
    config
        .reactions()
        .forEach(
            r ->
                targets.put(
                    r.options().id(), r.reaction().targetInCode().orElseGet(r.settings()::target)));
    for (ConfiguredSource source : config.sources()) {
      ConnectionSettings state = stateOf(source);
      if (state != null) {
        stateAddresses.put(source.id(), state.address());
      }
    }
  }

  public static List<PipelinePlan> of(HostConfig config) {
    PipelinePlanner planner = new PipelinePlanner(config);
    return Stream.concat(
            config.sources().stream().map(planner::plan),
            config.queries().stream().filter(q -> q.sourceIds().size() > 1).map(planner::merge))
        .toList();
  }

  /** The sources of a query over several; none for any other plan. It asks the store. */
  public static List<MergeMember> membersOf(HostConfig config, PipelinePlan plan) {
    return plan.reads().size() == 1
        ? List.of()
        : new PipelinePlanner(config).members(ConfiguredReader.firstIds(plan));
  }

  public static List<ConnectionSettings> stateDatabases(HostConfig config) {
    var own = config.sources().stream().flatMap(source -> Stream.ofNullable(source.database()));
    return config.state() != null ? List.of(config.state()) : own.distinct().toList();
  }

  private PipelinePlan plan(ConfiguredSource source) {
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
    return plan(id, sources, store -> merge(firstIds(id, store), store, query), List.of(query));
  }

  private MergedSource merge(FirstIds firstIds, StateStore store, QuerySettings query) {
    return new MergedSource(firstIds.plan(), members(firstIds), store, query.readsTables());
  }

  private List<MergeMember> members(FirstIds firstIds) {
    List<MergeMember> members = new ArrayList<>();
    for (var each : firstIds.sources().entrySet()) {
      ConfiguredSource source = sourceOf(each.getKey());
      SourceSettings settings = source.settings();
      Source former = settings.forFormerReader().create(firstIds.reader(source.id()));
      members.add(
          new MergeMember(
              each.getValue(),
              firstIds.plan(),
              new StoreAddress(stateOf(source), source.id()),
              settings.relayLogLimitBytes(),
              id -> source.as(id).source(),
              former));
    }
    return members;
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
    ConfiguredSource first = sourceOf(reads.get(0));
    return new PipelinePlan(
        id,
        reads,
        source,
        first.shared(),
        new StoreAddress(stateOf(first), id),
        queries,
        reactions(feeds),
        errorHandler(config.errorHandler()),
        identity(id, reads));
  }

  /** The input of a plan and the target of each reaction, for a start to compare. */
  private PlanIdentity identity(String plan, List<String> reads) {
    Map<String, String> siblings = new HashMap<>(stateAddresses);
    siblings.remove(plan);
    List<String> databases =
        reads.stream()
            .flatMap(id -> Stream.ofNullable(sourceOf(id).settings().connection()))
            .map(ConnectionSettings::address)
            .toList();
    List<String> tracked =
        PlanIds.sourcesOf(plan).isEmpty()
            ? sourceOf(reads.get(0)).settings().tracked().stream().sorted().toList()
            : config.queries().stream()
                .filter(query -> query.id().equals(PlanIds.ownerOf(plan)))
                .map(query -> "query " + Hash.hex(query.query()))
                .toList();
    return new PlanIdentity(
        config.input().id(), config.renames(), ids, siblings, databases, tracked, targets);
  }

  private ConfiguredSource sourceOf(String id) {
    return config.source(id).orElseThrow();
  }

  private @Nullable ConnectionSettings stateOf(ConfiguredSource source) {
    return config.state() != null ? config.state() : source.database();
  }

  private List<PlannedReaction> reactions(Set<String> feeds) {
    List<PlannedReaction> planned = new ArrayList<>();
    for (HostConfig.ConfiguredReaction reaction : config.reactions()) {
      ReactionOptions options = reaction.options();
      Set<String> followed = new HashSet<>(options.feeds());
      followed.retainAll(feeds);
      if (!followed.isEmpty()) {
        String id = options.errorHandler() != null ? options.errorHandler() : config.errorHandler();
        PlannedReaction handler = options.id().equals(id) ? null : errorHandler(id);
        planned.add(new PlannedReaction(options, reaction.reaction(), followed, handler));
      }
    }
    return planned;
  }

  private @Nullable PlannedReaction errorHandler(@Nullable String id) {
    var found = config.reaction(id).orElse(null);
    return found == null
        ? null
        : new PlannedReaction(found.options(), found.reaction(), Set.of(), null);
  }
}
