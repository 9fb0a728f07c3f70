package io.pgreflex.pipeline;

import io.pgreflex.event.Commit;
import io.pgreflex.event.Event;
import io.pgreflex.event.Relation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Shows a reaction its events under the ids that the config has now. Inside a pipeline, events keep
 * the names from before a rename, since stored keys and checkpoints depend on them.
 */
public final class CurrentNames {
  public static final CurrentNames UNCHANGED = new CurrentNames(Map.of(), Map.of(), Map.of());

  private final Map<String, String> sources;
  private final Map<String, String> queries;
  private final Map<String, String> keptTables;
  private final Map<Relation, Relation> shapes = new ConcurrentHashMap<>();

  /**
   * @param sources the present id by the stored name, of those that were renamed
   * @param queries the same
   * @param keptTables by a query's present id, the name that its kept table goes on having
   */
  public CurrentNames(
      Map<String, String> sources, Map<String, String> queries, Map<String, String> keptTables) {
    this.sources = sources;
    this.queries = queries;
    this.keptTables = keptTables;
  }

  /** The same events in the same order, under the present ids. */
  public List<Event> of(List<Event> events) {
    if (sources.isEmpty() && queries.isEmpty()) {
      return events;
    }
    List<Event> renamed = new ArrayList<>(events.size());
    Event last = null;
    Commit commit = null;
    Relation shape = null;
    for (Event e : events) {
      // Neighbouring events mostly share their commit and their shape.
      if (commit == null || last == null || !e.commit().equals(last.commit())) {
        String source = e.commit().source();
        commit = e.commit().renamed(sources.getOrDefault(source, source));
      }
      if (shape == null || last == null || !e.relation().equals(last.relation())) {
        shape = shapes.computeIfAbsent(e.relation(), this::rename);
      }
      renamed.add(
          new Event(
              commit, e.ordinal(), shape, e.operation(), e.before(), e.after(), e.identity()));
      last = e;
    }
    return renamed;
  }

  /** Renames a source's table, or the result of a query that was compiled under its present id. */
  public Relation of(Relation shape) {
    return shape.isQuery() ? named(shape, shape.feed()) : rename(shape);
  }

  private Relation rename(Relation stored) {
    Map<String, String> ids = stored.isQuery() ? queries : sources;
    return named(stored, ids.getOrDefault(stored.feed(), stored.feed()));
  }

  private Relation named(Relation stored, String feed) {
    boolean namedAfterFeed = !stored.isTable() && stored.name().equals(stored.feed());
    String name = namedAfterFeed ? keptTables.getOrDefault(feed, feed) : stored.name();
    return stored.renamed(feed, name);
  }
}
