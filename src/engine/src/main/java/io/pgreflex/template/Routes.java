package io.pgreflex.template;

import io.pgreflex.api.Operation;
import io.pgreflex.event.Relation;
import io.pgreflex.fault.BadSetting;
import io.pgreflex.fault.SpellingHints;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the template for an event: that of the closest route that has an entry for its operation,
 * or else the default. Any number of threads may ask.
 *
 * @param <T> a compiled template
 */
public final class Routes<T> {
  private static final Logger LOG = Logger.getLogger(Routes.class);

  private record Origin(String feed, String schema, String name) {}

  // In these maps an empty Optional is an empty template, which ends the search.
  private final Map<Operation, Optional<T>> defaults;
  private final Map<String, Map<Operation, Optional<T>>> byKey = new HashMap<>();
  private final Map<Origin, Map<Operation, Optional<T>>> resolved = new ConcurrentHashMap<>();

  private final Set<String> used = ConcurrentHashMap.newKeySet();

  // The queries and sources of which only what has a route is wanted.
  private final List<String> routedOnly;

  private Routes(Map<Operation, Optional<T>> defaults, List<String> routedOnly) {
    this.defaults = defaults;
    this.routedOnly = routedOnly;
  }

  /**
   * @param queries the ids of those that the reaction follows, and likewise {@code sources}
   * @throws BadSetting for a template that does not compile, or a key that no event can match
   */
  public static <T> Routes<T> of(
      @Nullable Route defaultTemplate,
      Map<String, Route> routes,
      List<String> queries,
      List<String> sources,
      Function<String, T> compile) {
    List<String> followedFeeds = Stream.concat(queries.stream(), sources.stream()).toList();
    Routes<T> all =
        defaultTemplate == null
            ? new Routes<>(Map.of(), routes.isEmpty() ? List.of() : followedFeeds)
            : new Routes<>(compile(defaultTemplate, compile, "defaultTemplate"), List.of());
    routes.forEach(
        (key, route) -> {
          if (followedFeeds.stream()
                  .noneMatch(feed -> key.equals(feed) || key.equals(lastSegment(feed)))
              && sources.stream().noneMatch(source -> key.startsWith(source + "."))) {
            throw new BadSetting(
                "The route \"%s\" matches nothing that this reaction follows: %s.%s"
                    .formatted(
                        key,
                        String.join(", ", followedFeeds),
                        sources.isEmpty()
                            ? ""
                            : " For a table of a source, write %s.%s."
                                .formatted(sources.get(0), key)),
                "routes",
                key);
          }
          all.byKey.put(key, compile(route.orSkipAll(), compile, "routes", key));
        });
    return all;
  }

  /** The template, or null if such events are skipped. */
  public @Nullable T resolve(Relation relation, Operation operation) {
    return entries(relation).getOrDefault(operation, Optional.empty()).orElse(null);
  }

  /** Whether any entry applies, even an empty one. */
  public boolean mentions(Relation relation, Operation operation) {
    return entries(relation).containsKey(operation);
  }

  /**
   * Whether an event without an entry may be sent whole, by a reaction that needs no template. With
   * routes and no default it may not, unless it is a report to an error handler, which no route can
   * name.
   */
  public boolean allowsUnrouted(Relation relation) {
    return !routedOnly.contains(relation.feed());
  }

  /**
   * Warns, once each, of the routes for a table that their source lacks. It is no mistake, as the
   * table may yet be created. Call it after {@link #resolve} has been asked about every table.
   */
  public void warnOfUnusedRoutes() {
    for (String key : byKey.keySet()) {
      List<Origin> tables =
          resolved.keySet().stream()
              .filter(table -> !table.schema().isEmpty() && key.startsWith(table.feed() + "."))
              .toList();
      if (!tables.isEmpty() && used.add(key)) {
        LOG.warnf(
            "The route %s matches no table that source %s has now. %s",
            key,
            tables.get(0).feed(),
            SpellingHints.hint(
                key, tables.stream().map(table -> table.feed() + "." + table.name()).toList()));
      }
    }
  }

  private Map<Operation, Optional<T>> entries(Relation relation) {
    Origin origin = new Origin(relation.feed(), relation.schema(), relation.name());
    Map<Operation, Optional<T>> known = resolved.get(origin);
    return known != null ? known : resolved.computeIfAbsent(origin, unused -> merge(relation));
  }

  private Map<Operation, Optional<T>> merge(Relation relation) {
    String feed = relation.feed();
    List<String> widestFirst = new ArrayList<>(List.of(lastSegment(feed), feed));
    if (!relation.isQuery()) {
      widestFirst.add(feed + "." + relation.name());
      widestFirst.add(feed + "." + relation.label());
    }
    Map<Operation, Optional<T>> entries = new EnumMap<>(Operation.class);
    used.addAll(widestFirst);
    entries.putAll(defaults);
    widestFirst.forEach(key -> entries.putAll(byKey.getOrDefault(key, Map.of())));
    return entries;
  }

  private static <T> Map<Operation, Optional<T>> compile(
      Route route, Function<String, T> compile, String... path) {
    Map<Operation, Optional<T>> entries = new EnumMap<>(Operation.class);
    for (Operation operation : Operation.values()) {
      Route.Entry entry = route.entry(operation);
      try {
        if (entry != null) {
          entries.put(
              operation, Optional.of(entry.template()).filter(t -> !t.isBlank()).map(compile));
        }
      } catch (TemplateException e) {
        Stream<String> keys = Stream.of(Route.key(operation), "template");
        throw new BadSetting(
            e.getMessage(), Stream.concat(Stream.of(path), keys).toArray(String[]::new));
      }
    }
    return entries;
  }

  private static String lastSegment(String feed) {
    return feed.substring(feed.lastIndexOf('.') + 1);
  }
}
