package io.pgreflex.host;

import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.pipeline.Subscription;
import io.pgreflex.pipeline.feed.FirstIds;
import io.pgreflex.pipeline.feed.Plan;
import io.pgreflex.pipeline.feed.PlanIds;
import io.pgreflex.pipeline.merge.Merge;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.Address;
import io.pgreflex.store.Store;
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

/** Sorts a config's queries and reactions by the source that feeds them. */
final class Wiring {
  private final Blueprint blueprint;
  private final Declarations declarations;

  private Wiring(Blueprint blueprint) {
    this.blueprint = blueprint;
    this.declarations = new Declarations(blueprint);
  }

  static List<Plan> of(Blueprint blueprint) {
    Wiring wiring = new Wiring(blueprint);
    return Stream.concat(
            blueprint.sources().stream().map(wiring::plan),
            blueprint.queries().stream().filter(q -> q.sourceIds().size() > 1).map(wiring::merge))
        .toList();
  }

  static Stream<ConnectionSettings> stateDatabases(List<Plan> plans) {
    return plans.stream().flatMap(plan -> Stream.ofNullable(plan.state().database())).distinct();
  }

  private Plan plan(Blueprint.Origin origin) {
    List<String> id = List.of(origin.id());
    List<QuerySettings> queries =
        blueprint.queries().stream().filter(query -> query.sourceIds().equals(id)).toList();
    return plan(
        origin.id(), id, store -> origin.as(firstIds(origin.id(), store).plan()).source(), queries);
  }

  /** A query over several sources is a pipeline of its own. */
  private Plan merge(QuerySettings query) {
    List<String> sources = query.sourceIds().stream().sorted().toList();
    String id = PlanIds.ofMerge(query.id(), sources);
    return plan(id, sources, store -> merge(firstIds(id, store), store), List.of(query));
  }

  private Merge merge(FirstIds ids, Store store) {
    Map<String, Source> members = new LinkedHashMap<>();
    ids.sources()
        .forEach(
            (id, first) -> members.put(first, Merges.reader(origin(id), ids.reader(id)).source()));
    return new Merge(ids.plan(), members, store);
  }

  private static FirstIds firstIds(String plan, Store store) {
    return FirstIds.of(plan, store.identities().entries());
  }

  private Plan plan(
      String id, List<String> reads, Function<Store, Source> source, List<QuerySettings> queries) {
    Set<String> feeds = new HashSet<>(Set.of(id));
    queries.forEach(query -> feeds.add(query.id()));
    Blueprint.Origin first = origin(reads.get(0));
    Address state =
        new Address(blueprint.state() != null ? blueprint.state() : first.database(), id);
    return new Plan(
        id,
        reads,
        source,
        first.shared(),
        state,
        queries,
        subscribers(feeds),
        errorHandler(blueprint.errorHandler()),
        declarations.of(id, reads.stream().map(this::origin).toList()));
  }

  private Blueprint.Origin origin(String id) {
    return blueprint.sources().stream()
        .filter(each -> each.id().equals(id))
        .findFirst()
        .orElseThrow();
  }

  private List<Subscriber> subscribers(Set<String> feeds) {
    List<Subscriber> subscribers = new ArrayList<>();
    for (Blueprint.Follower follower : blueprint.reactions()) {
      Subscription subscription = follower.subscription();
      Set<String> followed =
          subscription.feeds().stream().filter(feeds::contains).collect(Collectors.toSet());
      String own = subscription.errorHandler();
      String handler = own != null ? own : blueprint.errorHandler();
      if (!followed.isEmpty()) {
        subscribers.add(
            new Subscriber(
                subscription,
                follower.reaction(),
                followed,
                subscription.id().equals(handler) ? null : errorHandler(handler)));
      }
    }
    return subscribers;
  }

  private @Nullable Subscriber errorHandler(@Nullable String id) {
    return blueprint.reactions().stream()
        .filter(follower -> follower.subscription().id().equals(id))
        .map(
            follower ->
                new Subscriber(follower.subscription(), follower.reaction(), Set.of(), null))
        .findFirst()
        .orElse(null);
  }
}
