package io.pgreflex.pipeline.feed;

import io.pgreflex.pipeline.Source;
import io.pgreflex.pipeline.Subscriber;
import io.pgreflex.query.QuerySettings;
import io.pgreflex.store.Address;
import io.pgreflex.store.Store;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One source with all that follows it.
 *
 * @param reads the ids of the sources in the config that it reads: its own, or those of a merge
 * @param errorHandler who is told of the rows that a query cannot evaluate
 */
public record Plan(
    String id,
    List<String> reads,
    Function<Store, Source> source,
    Address state,
    List<QuerySettings> queries,
    List<Subscriber> subscribers,
    @Nullable Subscriber errorHandler) {}
