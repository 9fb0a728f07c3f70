package io.pgreflex.host.config;

import io.pgreflex.event.Relation;
import io.pgreflex.event.SizeEstimate;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.Reaction;
import io.pgreflex.pipeline.SourceTables;
import io.pgreflex.query.Query;
import io.pgreflex.query.QuerySettings;
import java.util.List;
import java.util.function.Supplier;

/** Compiles a config's queries against the tables as they are now, and changes nothing. */
public final class QueryPlans {
  private QueryPlans() {}

  /** A paragraph for each query. */
  public static List<String> explain(HostConfig config) {
    SizeEstimate.Estimator estimator =
        (table, columns, distinct) ->
            config
                .source(table.feed())
                .flatMap(each -> each.source().estimate(table, columns, distinct));
    return config.queries().stream()
        .map(
            query ->
                "Query " + query.id() + "\n" + compile(query, config).explain(estimator).indent(2))
        .toList();
  }

  /** The relation of a query's result, or those of a source's tables. */
  public static List<Relation> shapes(HostConfig config, String id) {
    for (QuerySettings query : config.queries()) {
      if (query.id().equals(id)) {
        return List.of(compile(query, config).result());
      }
    }
    return tablesOf(List.of(id), config).shapes();
  }

  private static Query compile(QuerySettings query, HostConfig config) {
    return tablesOf(query.sourceIds(), config).compile(query);
  }

  /** See {@link SourceTables#requireReadable}. */
  public static void requireReadable(QuerySettings query, HostConfig config) {
    SourceTables tables = tablesOf(query.sourceIds(), config);
    if (query.readsTables()) {
      tables.requireReadable(tables.compile(query));
    }
  }

  /** Throws why a reaction cannot handle the shapes of a feed. */
  public static void check(
      Reaction reaction, String feed, List<Relation> shapes, HostConfig config) {
    check(reaction, shapes, () -> tablesOf(List.of(feed), config));
  }

  /** The same, where {@code tables} describes the feed. */
  public static void check(
      Reaction reaction, List<Relation> shapes, Supplier<SourceTables> tables) {
    for (Relation shape : shapes) {
      try {
        reaction.check(shape);
      } catch (Fault misfit) {
        throw tables.get().withSafeAdvice(misfit, shape);
      }
    }
  }

  /** The tables of the sources among these ids. */
  private static SourceTables tablesOf(List<String> ids, HostConfig config) {
    return config.sources().stream()
        .filter(each -> ids.contains(each.id()))
        .map(source -> source.source().describe())
        .reduce(SourceTables.NONE, SourceTables::plus);
  }
}
