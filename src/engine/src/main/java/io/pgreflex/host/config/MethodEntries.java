package io.pgreflex.host.config;

import io.pgreflex.api.OnChange;
import io.pgreflex.fault.Fault;
import io.pgreflex.pipeline.plan.MethodRenames;
import io.pgreflex.postgres.ConnectionSettings;
import io.pgreflex.query.cypher.Clause;
import io.pgreflex.query.cypher.CypherReader;
import io.pgreflex.query.cypher.QueryError;
import io.pgreflex.reaction.handler.OnChangeMethod;
import io.pgreflex.yaml.ConfigSection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The source, queries and reactions that an application's annotated methods stand for. An entry of
 * the config file with the same id wins: key by key, or for the source as a whole.
 *
 * @param application its name, which keeps another application from taking over the source
 * @param datasource asked only if a method follows it
 */
public record MethodEntries(
    String application,
    String sourceId,
    Supplier<ConnectionSettings> datasource,
    List<OnChangeMethod> methods) {

  /** Returns whether it has added the source. */
  boolean addTo(ConfigSection top) {
    Set<String> tables = new TreeSet<>();
    for (OnChangeMethod method : methods) {
      OnChange settings = method.settings();
      String source = settings.source().isEmpty() ? sourceId : settings.source();
      boolean hasText = !settings.query().isEmpty() && !settings.query().matches(EntryIds.PATTERN);
      String query = hasText ? MethodRenames.queryOf(method.id()) : settings.query();
      if (hasText) {
        Map<String, Object> keys =
            new LinkedHashMap<>(
                Map.of("id", query, "query", settings.query(), "sources", List.of(source)));
        if (!settings.renamedFrom().isEmpty()) {
          keys.put("renamedFrom", MethodRenames.queryOf(settings.renamedFrom()));
        }
        top.include("queries", method.toString(), keys);
      }
      if (source.equals(sourceId)) {
        (hasText ? labels(method).stream() : Stream.of(settings.table()))
            .forEach(table -> tables.add(withSchema(table)));
      }
      top.include(
          "reactions",
          method.toString(),
          reaction(
              method, query.isEmpty() ? "sources" : "queries", query.isEmpty() ? source : query));
    }
    boolean adds = !tables.isEmpty() && !top.lists("sources", sourceId);
    if (adds) {
      top.include("sources", "The default datasource", source(tables));
    }
    return adds;
  }

  /** The labels in the text of a method's query. Throws a fault if that does not parse. */
  public static List<String> labels(OnChangeMethod method) {
    String text = method.settings().query();
    try {
      return text.isEmpty() || text.matches(EntryIds.PATTERN)
          ? List.of()
          : CypherReader.parse(text).stream()
              .flatMap(
                  clause ->
                      clause instanceof Clause.Match match
                          ? match.nodes().stream()
                          : Stream.empty())
              .flatMap(node -> Stream.ofNullable(node.label()))
              .toList();
    } catch (QueryError e) {
      throw Fault.config(method + ": In the query, " + e.getMessage(), "");
    }
  }

  private static String withSchema(String table) {
    return table.contains(".") ? table : "public." + table;
  }

  private Map<String, Object> source(Set<String> tables) {
    ConnectionSettings connection = datasource.get();
    Map<String, Object> keys = new LinkedHashMap<>();
    keys.put("kind", "postgres");
    keys.put("id", sourceId);
    Optional.ofNullable(connection.dsn()).ifPresent(dsn -> keys.put("dsn", dsn));
    Optional.ofNullable(connection.user()).ifPresent(user -> keys.put("user", user));
    Optional.ofNullable(connection.password())
        .ifPresent(password -> keys.put("password", password));
    keys.put("tables", List.copyOf(tables));
    return keys;
  }

  private static Map<String, Object> reaction(OnChangeMethod method, String feeds, String feed) {
    OnChange settings = method.settings();
    Map<String, Object> keys = new LinkedHashMap<>();
    keys.put("kind", "handler");
    keys.put("id", method.id());
    if (!settings.renamedFrom().isEmpty()) {
      keys.put("renamedFrom", settings.renamedFrom());
    }
    keys.put(feeds, List.of(feed));
    keys.put("handler", method.id());
    keys.put("backfill", settings.backfill());
    keys.put("concurrency", settings.concurrency());
    keys.put("retryAttempts", settings.retryAttempts());
    keys.put("timeoutMs", settings.timeoutMs());
    keys.put("ignoreOwnWrites", settings.ignoreOwnWrites());
    keys.put("allowLoops", settings.allowLoops());
    return keys;
  }
}
