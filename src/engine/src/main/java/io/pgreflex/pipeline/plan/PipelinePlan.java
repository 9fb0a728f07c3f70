package io.pgreflex.pipeline.plan;

import io.pgreflex.pipeline.PlannedReaction;
import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.Source;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.StateStore;
import io.pgreflex.store.StoreAddress;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One source with all that follows it.
 *
 * @param reads the ids of the sources in the config that it reads: its own, or those of a merge
 * @param shared the source, if all hosts read it at once
 * @param errorHandler who is told of the rows that a query cannot evaluate
 */
public record PipelinePlan(
    String id,
    List<String> reads,
    Function<StateStore, Source> source,
    @Nullable SharedSource shared,
    StoreAddress state,
    List<QuerySettings> queries,
    List<PlannedReaction> reactions,
    @Nullable PlannedReaction errorHandler,
    PlanIdentity identity) {
  /** The ids of all that takes part in it, the error handlers too. */
  public Set<String> ids() {
    Set<String> ids = new TreeSet<>(reads);
    queries.forEach(query -> ids.add(query.id()));
    reactions.forEach(each -> ids.add(each.id()));
    ids.addAll(errorHandlersApart());
    return ids;
  }

  /** The ids of its queries and of the reactions that follow something. */
  public List<String> entryIds() {
    return Stream.concat(
            queries.stream().map(QuerySettings::id), reactions.stream().map(PlannedReaction::id))
        .toList();
  }

  /**
   * The ids of its queries and kept tables that are meant to hold all the rows that they follow.
   */
  public List<String> verifiableIds() {
    return Stream.concat(
            queries.stream().filter(QuerySettings::readsTables).map(QuerySettings::id),
            reactions.stream()
                .filter(each -> each.reaction().keepsTables() && each.isRefillable())
                .map(PlannedReaction::id))
        .toList();
  }

  /** The ids of the error handlers that are not among its reactions. */
  public List<String> errorHandlersApart() {
    return Stream.concat(
            Stream.of(errorHandler), reactions.stream().map(PlannedReaction::errorHandler))
        .filter(Objects::nonNull)
        .map(PlannedReaction::id)
        .distinct()
        .filter(id -> reactions.stream().noneMatch(each -> each.id().equals(id)))
        .toList();
  }

  public PipelinePlan withSource(Function<StateStore, Source> other) {
    return new PipelinePlan(
        id, reads, other, shared, state, queries, reactions, errorHandler, identity);
  }
}
