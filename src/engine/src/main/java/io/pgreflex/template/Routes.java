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
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the template for an event: that of the most specific route with an entry for its
 * operation, or else the default. It is thread-safe.
 *
 * @param <T> a compiled template
 */
public final class Routes<T> {
  private static final Logger LOG = Logger.getLogger(Routes.class);

  private record TableName(String feed, String schema, String name) {}

  private record Keyed<E>(String key, @Nullable E entry) {}

  // In these maps an empty Optional is an empty template, which ends the search.
  private final Map<Operation, Optional<T>> defaults;
  private final Map<String, Map<Operation, Optional<T>>> byKey = new HashMap<>();
  private final Map<TableName, Map<Operation, Optional<T>>> resolved = new ConcurrentHashMap<>();

  private final Set<String> used = ConcurrentHashMap.newKeySet();

  // The queries and sources whose events are skipped unless a route matches.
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
    BiFunction<Route.Entry, List<String>, @Nullable T> compileEntry =
        (entry, path) ->
            entry.template().isBlank()
                ? null
                : TemplateException.atSetting(
                    () -> compile.apply(entry.template()), below(path, "template"));
    return ofEntries(defaultTemplate, routes, queries, sources, compileEntry);
  }

  /**
   * The same, for entries of any type.
   *
   * @param compile is given an entry and its keys, and returns null if such events are to be
   *     skipped
   */
  public static <E, T> Routes<T> ofEntries(
      @Nullable RouteEntries<E> defaultTemplate,
      Map<String, ? extends RouteEntries<E>> routes,
      List<String> queries,
      List<String> sources,
      BiFunction<E, List<String>, @Nullable T> compile) {
    List<String> followedFeeds = Stream.concat(queries.stream(), sources.stream()).toList();
    Routes<T> all =
        defaultTemplate == null
            ? new Routes<>(Map.of(), routes.isEmpty() ? List.of() : followedFeeds)
            : new Routes<>(
                compile(defaultTemplate, compile, List.of("defaultTemplate")), List.of());
    for (var route : routes.entrySet()) {
      String key = route.getKey();
      requireMatch(key, followedFeeds, sources);
      Map<Operation, Optional<T>> entries =
          compile(route.getValue(), compile, List.of("routes", key));
      if (entries.isEmpty()) {
        // A route that is written with no entry skips everything, and does not fall back.
        Stream.of(Operation.values()).forEach(each -> entries.put(each, Optional.empty()));
      }
      all.byKey.put(key, entries);
    }
    return all;
  }

  /** The template, or null if such events are skipped. */
  public @Nullable T resolve(Relation relation, Operation operation) {
    return entries(relation).getOrDefault(operation, Optional.empty()).orElse(null);
  }

  /** The templates that the events of a relation can get. */
  public Stream<T> templates(Relation relation) {
    return entries(relation).values().stream().flatMap(Optional::stream);
  }

  /** Whether an entry applies to any operation, even an empty entry. */
  public boolean mentions(Relation relation) {
    return !entries(relation).isEmpty();
  }

  /** Whether any entry applies, even an empty one. */
  public boolean mentions(Relation relation, Operation operation) {
    return entries(relation).containsKey(operation);
  }

  /**
   * Whether a reaction that needs no template may send an event without an entry whole. It may not
   * if there are routes but no default. A report to an error handler is always allowed, because no
   * route can name it.
   */
  public boolean allowsUnrouted(Relation relation) {
    return !routedOnly.contains(relation.feed());
  }

  /**
   * Logs one warning for each route that names a table which its source lacks. That is no error, as
   * the table may yet be created. Call it after {@link #resolve} has seen every table.
   */
  public void warnOfUnusedRoutes() {
    for (String key : byKey.keySet()) {
      List<TableName> tables =
          resolved.keySet().stream()
              .filter(table -> !table.schema().isEmpty() && key.startsWith(table.feed() + "."))
              .toList();
      if (!tables.isEmpty() && used.add(key)) {
        String feed = tables.get(0).feed();
        List<String> known = tables.stream().map(each -> each.feed() + "." + each.name()).toList();
        String hint = SpellingHints.hint(key, known);
        LOG.warnf("The route %s matches no table that source %s has now. %s", key, feed, hint);
      }
    }
  }

  private Map<Operation, Optional<T>> entries(Relation relation) {
    TableName name = new TableName(relation.feed(), relation.schema(), relation.name());
    Map<Operation, Optional<T>> known = resolved.get(name);
    return known != null ? known : resolved.computeIfAbsent(name, unused -> merge(relation));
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

  private static void requireMatch(String key, List<String> feeds, List<String> sources) {
    if (feeds.stream().noneMatch(feed -> key.equals(feed) || key.equals(lastSegment(feed)))
        && sources.stream().noneMatch(source -> key.startsWith(source + "."))) {
      String hint =
          sources.isEmpty()
              ? ""
              : " For a table of a source, write %s.%s.".formatted(sources.get(0), key);
      throw new BadSetting(
          "The route \"%s\" matches nothing that this reaction follows: %s.%s"
              .formatted(key, String.join(", ", feeds), hint),
          "routes",
          key);
    }
  }

  private static <E, T> Map<Operation, Optional<T>> compile(
      RouteEntries<E> route, BiFunction<E, List<String>, @Nullable T> compile, List<String> path) {
    Map<Operation, Optional<T>> entries = new EnumMap<>(Operation.class);
    for (Operation operation : Operation.values()) {
      Keyed<E> given =
          switch (operation) {
            case INSERT -> new Keyed<>("added", route.added());
            case UPDATE -> new Keyed<>("updated", route.updated());
            case DELETE -> new Keyed<>("deleted", route.deleted());
            case TRUNCATE -> new Keyed<>("truncated", route.truncated());
          };
      if (given.entry != null) {
        T compiled = compile.apply(given.entry, List.of(below(path, given.key)));
        entries.put(operation, Optional.ofNullable(compiled));
      }
    }
    return entries;
  }

  /** Extends the path of a setting. */
  public static String[] below(List<String> path, String... keys) {
    return Stream.concat(path.stream(), Stream.of(keys)).toArray(String[]::new);
  }

  private static String lastSegment(String feed) {
    return feed.substring(feed.lastIndexOf('.') + 1);
  }
}
