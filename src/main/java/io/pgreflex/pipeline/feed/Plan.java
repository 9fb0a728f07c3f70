package io.pgreflex.pipeline.feed;

import io.pgreflex.pipeline.SharedSource;
import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.Address;
import io.pgreflex.store.Store;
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
public record Plan(
    String id,
    List<String> reads,
    Function<Store, Source> source,
    @Nullable SharedSource shared,
    Address state,
    List<QuerySettings> queries,
    List<Subscriber> subscribers,
    @Nullable Subscriber errorHandler,
    Declaration declaration) {

  /** The ids of all that takes part in it, the error handlers too. */
  public Set<String> ids() {
    Set<String> ids = new TreeSet<>(reads);
    queries.forEach(query -> ids.add(query.id()));
    subscribers.forEach(each -> ids.add(each.id()));
    ids.addAll(errorHandlersApart());
    return ids;
  }

  /** The ids of its queries and of the reactions that follow something. */
  public List<String> entryIds() {
    return Stream.concat(
            queries.stream().map(QuerySettings::id), subscribers.stream().map(Subscriber::id))
        .toList();
  }

  /** The ids of the error handlers that are not among its subscribers. */
  public List<String> errorHandlersApart() {
    return Stream.concat(
            Stream.of(errorHandler), subscribers.stream().map(Subscriber::errorHandler))
        .filter(Objects::nonNull)
        .map(Subscriber::id)
        .distinct()
        .filter(id -> subscribers.stream().noneMatch(each -> each.id().equals(id)))
        .toList();
  }

  public Plan withSource(Function<Store, Source> other) {
    return new Plan(
        id, reads, other, shared, state, queries, subscribers, errorHandler, declaration);
  }
}
